#include "symbolize/demangle.h"

#include <demangle.h>
#include <string.h>

#include "base/memory.h"
#include "symbolize/schemes.h"

bool symbol_is_mangled(const char *symbol) {
    return strncmp(symbol, "_Z", 2) == 0 || strncmp(symbol, "_R", 2) == 0;
}

/* Its name comes after a dot, and may start as a suffix does: camlCache.cold_start_12. */
static bool is_ocaml_function(const char *symbol) {
    const SourceName source = demangle_ocaml(symbol);
    const bool is_known = source.name != NULL;
    free(source.name);
    free(source.signature);
    return is_known;
}

size_t symbol_base_length(const char *symbol) {
    /* Other dots are part of a name: Go's main.main, or ".." in Rust's older mangling. */
    static const char *const suffixes[] = {"@",           ".cold",         ".part.",      ".isra.",
                                           ".constprop.", ".lto_priv.",    ".localalias", ".llvm.",
                                           ".__uniq.",    ".specialized.", ".abi0"};
    size_t length = strlen(symbol);
    const char *rest = strpbrk(symbol, ".@");
    if (!rest || is_ocaml_function(symbol)) {
        return length;
    }
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *found = strstr(rest, suffixes[i]);
        if (found && found > symbol && (size_t)(found - symbol) < length) {
            length = (size_t)(found - symbol);
        }
    }
    return length;
}

static char *demangle(const char *symbol, int options) {
    OWNED_STRING base = memory_checked(strndup(symbol, symbol_base_length(symbol)));
    char *demangled =
        symbol_is_mangled(base) ? cplus_demangle(base, DMGL_AUTO | DMGL_ANSI | options) : NULL;
    return demangled ? demangled : memory_format("%s", base);
}

char *symbol_name(const char *symbol) {
    return demangle(symbol, 0);
}

char *symbol_signature(const char *symbol, const char *name) {
    OWNED_STRING signature = demangle(symbol, DMGL_PARAMS | DMGL_RET_DROP);
    return strcmp(name, signature) != 0 ? memory_format("%s", signature) : NULL;
}

SourceName symbol_source_name(const char *name, const Symbols *symbols) {
    SourceName source = demangle_cython(name, symbols);
    source = source.name ? source : demangle_mypyc(name);
    return source.name ? source : demangle_ocaml(name);
}
