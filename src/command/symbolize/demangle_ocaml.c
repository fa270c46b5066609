/*
 * ocamlopt's names: "caml", the compilation unit, a separator, the name, "_" and a serial number.
 * The separator is "__" up to OCaml 5.0, and "." since then. A library's units have names such as
 * Stdlib__List. A character that an assembler would refuse is "$" and two hexadecimal digits.
 */
#include "base/memory.h"
#include "base/span.h"
#include "symbolize/schemes.h"

static bool is_capital(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

/*
 * The unit goes on to the last part that starts with a capital, as no value's name does. If nothing
 * follows that part, it is a functor, and so the name.
 */
static const char *find_separator(const char *unit) {
    const char *separator = strchr(unit, '.') ? "." : "__";
    const char *before = NULL;
    for (const char *at = strstr(unit, separator); at; at = strstr(at + 1, separator)) {
        before = is_capital(at[strlen(separator)]) ? at : before;
    }
    const char *after = strstr(before ? before + strlen(separator) : unit, separator);
    return after ? after : before;
}

static void append_unit(Bytes *to, Span unit) {
    span_take(&unit, "Dune__exe__"); /* dune's wrapper of a program's own modules */
    while (!span_is_empty(unit)) {
        const bool is_separator = span_take(&unit, "__");
        bytes_append(to, is_separator ? "." : unit.start++, 1);
    }
}

static void append_unescaped(Bytes *to, Span name) {
    while (!span_is_empty(name)) {
        Span digits = {name.start + 1, name.start + (span_size(name) >= 3 ? 3 : 1)};
        uint64_t code = 0;
        const bool is_escape = name.start[0] == '$' && span_take_hexadecimal(&digits, &code) &&
                               span_is_empty(digits) && code != 0;
        bytes_append(to, is_escape ? &(char){(char)code} : name.start, 1);
        name.start += is_escape ? 3 : 1;
    }
}

/* Without its serial number. Blank if it has none. */
static Span strip_serial(const char *name) {
    const char *mark = strrchr(name, '_');
    const bool has_serial = mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
    return (Span){name, has_serial ? mark : name};
}

static char *join(Span unit, Span name) {
    const bool is_operator =
        name.start[0] == '$' && name.start[1] < '8'; /* and not a UTF-8 letter */
    Bytes text = {0};
    append_unit(&text, unit);
    bytes_append_text(&text, is_operator ? ".( " : ".");
    append_unescaped(&text, name);
    bytes_append_text(&text, is_operator ? " )" : "");
    return text.items;
}

static char *name_top_level(Span unit) {
    Bytes text = {0};
    bytes_append_text(&text, "(top level ");
    append_unit(&text, unit);
    bytes_append_text(&text, ")");
    return text.items;
}

SourceName demangle_ocaml(const char *name) {
    Span unit = span_of(name);
    if (!span_take(&unit, "caml") || !is_capital(unit.start[0]) ||
        !scheme_has_only_letters(name, ".$")) {
        return (SourceName){0};
    }
    unit.end = find_separator(unit.start);
    if (!unit.end) {
        return (SourceName){0};
    }
    const char *numbered = unit.end + (unit.end[0] == '.' ? strlen(".") : strlen("__"));
    const Span plain = strip_serial(numbered);
    if (span_is_empty(plain)) {
        return (SourceName){.name = strcmp(numbered, "entry") == 0 ? name_top_level(unit) : NULL};
    }
    char *text = join(unit, plain);
    return (SourceName){.name = text, .signature = memory_format("%s/%s", text, plain.end + 1)};
}
