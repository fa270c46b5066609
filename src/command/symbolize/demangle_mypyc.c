/*
 * mypyc's names: a prefix, and the dotted name with "___" for each dot and "___3_" for each "___".
 * It shortens a module's name to as many of its last parts as tell it from the others.
 */
#include "base/memory.h"
#include "base/span.h"
#include "symbolize/schemes.h"

static Bytes restore_dots(Span rest) {
    Bytes name = {0};
    while (!span_is_empty(rest)) {
        if (span_take(&rest, "___3_")) {
            bytes_append_text(&name, "___");
        } else if (span_take(&rest, "___")) {
            bytes_append_text(&name, ".");
        } else {
            bytes_append(&name, rest.start++, 1);
        }
    }
    return name;
}

/* "accept__Node_glue" adapts the method `accept` to the signature that it has in the base `Node`.
 */
static bool drop_glue(char *name) {
    char *method = strrchr(name, '.');
    if (!method || !span_ends_with(span_of(method), "_glue")) {
        return false;
    }
    for (char *at = method + strlen(method) - strlen("__X_glue"); at > method + 1; at--) {
        if (at[0] == '_' && at[1] == '_') {
            *at = '\0';
            return true;
        }
    }
    return false;
}

static char *name_top_level(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot ? memory_format("<module %.*s>", (int)(dot - name), name)
               : memory_format("%s", "<module>");
}

SourceName demangle_mypyc(const char *name) {
    Span rest = span_of(name);
    const bool is_wrapper = span_take(&rest, "CPyPy_");
    if (!(is_wrapper || span_take(&rest, "CPyDef_")) || span_is_empty(rest) ||
        !scheme_has_only_letters(name, "")) {
        return (SourceName){0};
    }
    OWNED_STRING dotted = restore_dots(rest).items;
    const bool is_glue = drop_glue(dotted);
    const char *dot = strrchr(dotted, '.');
    const bool is_top_level = strcmp(dot ? dot + 1 : dotted, "__top_level__") == 0;
    return (SourceName){.name = is_top_level ? name_top_level(dotted) : memory_format("%s", dotted),
                        .has_parts = true,
                        .is_wrapper = is_wrapper || is_glue};
}
