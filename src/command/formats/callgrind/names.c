#include "formats/callgrind/names.h"

#include <inttypes.h>

#include "formats/callgrind/callgrind.h"

/* Names that are made of names could double at each line. */
enum { MAX_EXPANDED_SIZE = 256 << 20 };

static bool take_reference(Span *text, uint64_t *number) {
    Span rest = *text;
    const bool is_there =
        span_take(&rest, "(") && callgrind_take_number(&rest, number) && span_take(&rest, ")");
    *text = is_there ? rest : *text;
    return is_there;
}

/* Valgrind's --compress-mangled writes a function and its callers as "(3)'(2)'(1)". */
static bool is_compound(Span text) {
    uint64_t number = 0;
    return take_reference(&text, &number) && span_starts_with(text, "'");
}

static bool expand(CallgrindNames *names, Span *text, Error *error) {
    names->expanded.count = 0;
    while (!span_is_empty(*text)) {
        Span part = span_take_until(text, '\'');
        Span rest = part;
        uint64_t number = 0;
        StringId known = 0;
        if (take_reference(&rest, &number) && span_is_empty(rest) &&
            id_map_get(&names->numbered[NAME_OF_FUNCTION], number, &known)) {
            part = span_of(profile_string(names->import->profile, known));
        }
        names->expanded_size += span_size(part);
        if (names->expanded_size > MAX_EXPANDED_SIZE) {
            return FAIL(error, "its names expand to more than the limit of %d MiB",
                        MAX_EXPANDED_SIZE >> 20);
        }
        bytes_append(&names->expanded, part.start, span_size(part));
        bytes_append(&names->expanded, "'", !span_is_empty(*text));
    }
    *text = span_of_bytes(&names->expanded);
    return true;
}

static StringId add_name(CallgrindNames *names, Span text, NameKind kind) {
    const bool is_unknown = kind != NAME_OF_FUNCTION && span_equals(text, "???");
    return is_unknown ? 0 : import_string(names->import, text);
}

bool callgrind_read_name(CallgrindNames *names, Span text, NameKind kind, StringId *name,
                         Error *error) {
    uint64_t number = 0;
    span_skip_blanks(&text);
    if (!take_reference(&text, &number)) {
        *name = add_name(names, text, kind);
        return true;
    }
    span_skip_blanks(&text);
    if (span_is_empty(text) && id_map_get(&names->numbered[kind], number, name)) {
        return true;
    }
    /*
     * Old Callgrinds number an unknown object without ever naming it. A function needs a name, if
     * only one of spaces, which were trimmed from the line.
     */
    if (span_is_empty(text) && kind == NAME_OF_FUNCTION && *text.end != ' ') {
        return FAIL(error, "the name (%" PRIu64 ") has not been defined", number);
    }
    if (kind == NAME_OF_FUNCTION && is_compound(text) && !expand(names, &text, error)) {
        return false;
    }
    *name = add_name(names, text, kind);
    id_map_set(&names->numbered[kind], number, *name);
    return true;
}

void callgrind_free_names(CallgrindNames *names) {
    for (size_t kind = 0; kind < NAME_KIND_COUNT; kind++) {
        id_map_free(&names->numbered[kind]);
    }
    ARRAY_FREE(&names->expanded);
}
