#include "symbolize/shared_code.h"

#include "base/interner.h"
#include "base/memory.h"
#include "symbolize/demangle.h"

/* GNU ld cannot. */
static bool can_linker_merge(const ElfFile *file) {
    const Span comment = elf_file_section(file, ".comment");
    return elf_file_find_section(file, ".note.gnu.gold-version") || span_find(comment, "LLD ") ||
           span_find(comment, "mold ");
}

/*
 * Nothing in a file tells merged functions from aliases, so this goes by custom. Aliases are given
 * to C's functions, and are weak, versioned or reserved names, as in open64 and __libc_read.
 */
static bool may_be_function(const Symbol *symbol) {
    return symbol_is_mangled(symbol->name) ||
           !(symbol->is_weak || symbol->name[0] == '_' || strchr(symbol->name, '@'));
}

/* A library's inner name for an exported function, as je_malloc or xmlFree__internal_alias. */
static bool is_decorated(const Symbol *inner, const Symbol *exported) {
    const Span name = span_of(inner->name);
    OWNED_STRING prefixed = memory_format("_%s", exported->name);
    OWNED_STRING suffixed = memory_format("%s__", exported->name);
    return exported->is_global && (span_starts_with(name, suffixed) ||
                                   (!inner->is_global && span_ends_with(name, prefixed)));
}

/* A compiler merges C's functions only if one of them is private. */
static bool are_merged(const Symbol *a, const Symbol *b, bool linker_merges) {
    if (a->size != b->size || !may_be_function(b)) {
        return false;
    }
    if (symbol_is_mangled(a->name) && symbol_is_mangled(b->name)) {
        return true;
    }
    return (linker_merges || !a->is_global || !b->is_global) && !is_decorated(a, b) &&
           !is_decorated(b, a);
}

/* A constructor's variants have one name, and so are one function. */
static Interner list_functions(const Symbols *symbols, const Symbol *last, bool linker_merges) {
    Interner names = {0};
    const Symbol *first = NULL;
    for (const Symbol *after = last + 1;
         after > symbols->sorted.items && after[-1].start == last->start; after--) {
        const Symbol *symbol = after - 1;
        first = !first && may_be_function(symbol) ? symbol : first;
        if (first && (symbol == first || are_merged(first, symbol, linker_merges))) {
            OWNED_STRING name = symbol_name(symbol->name);
            interner_add_string(&names, name);
        }
    }
    return names;
}

static char *format_note(const Interner *names, const char *own) {
    enum { LONGEST_LIST = 60 };
    Bytes list = {0};
    size_t unlisted = 0;
    INTERNER_EACH(id, names) {
        const char *name = interner_key(names, id);
        if (strcmp(name, own) == 0) {
            continue;
        }
        if (list.count + strlen(name) <= LONGEST_LIST) {
            bytes_format(&list, "%s%s", list.count > 0 ? ", " : "", name);
        } else {
            unlisted++;
        }
    }
    if (unlisted > 0) {
        bytes_format(&list, "%s%zu other%s", list.count > 0 ? " and " : "", unlisted,
                     unlisted > 1 ? "s" : "");
    }
    char *note = memory_format("shared with %s", list.items);
    ARRAY_FREE(&list);
    return note;
}

char *shared_code_note(const ElfFile *file, const Symbols *symbols, const Symbol *symbol,
                       const char *name) {
    if (symbol == symbols->sorted.items || symbol[-1].start != symbol->start) {
        return NULL;
    }
    Interner names = list_functions(symbols, symbol, can_linker_merge(file));
    char *note = interner_count(&names) > 1 ? format_note(&names, name) : NULL;
    interner_free(&names);
    return note;
}
