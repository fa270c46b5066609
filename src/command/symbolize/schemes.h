/*
 * The compilers that make C names of their language's. demangle.c tries each scheme in turn. Each
 * returns a blank SourceName for a name that is not its compiler's.
 */
#pragma once

#include <ctype.h>

#include "symbolize/demangle.h"

SourceName demangle_cython(const char *name, const Symbols *symbols);
SourceName demangle_mypyc(const char *name);
SourceName demangle_ocaml(const char *name);

/* Whether the text is made of letters, digits, underscores and the characters in `also`. */
static inline bool scheme_has_only_letters(const char *text, const char *also) {
    while (*text && (isalnum((unsigned char)*text) || *text == '_' || strchr(also, *text))) {
        text++;
    }
    return !*text;
}
