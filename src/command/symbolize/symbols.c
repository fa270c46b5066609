#include "symbolize/symbols.h"

#include <errno.h>
#include <string.h>

#include "base/interner.h"
#include "base/memory.h"
#include "symbolize/demangle.h"

static int compare_starts(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Symbol *)left)->start, ((const Symbol *)right)->start);
}

/* Of a function's aliases, the one that programs call it by comes last: read, not __libc_read. */
static int compare_aliases(const void *left, const void *right, void *context) {
    const Symbol *a = left;
    const Symbol *b = right;
    (void)context;
    int order = COMPARE(a->size > 0, b->size > 0);
    order = order ? order : COMPARE(a->is_global, b->is_global);
    order = order ? order : COMPARE(strspn(b->name, "_"), strspn(a->name, "_"));
    order = order ? order : COMPARE(symbol_base_length(b->name), symbol_base_length(a->name));
    return order ? order : strcmp(b->name, a->name);
}

static int give_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
                    char **path, Elf **elf) {
    const ElfFile *file = *context;
    (void)module, (void)name, (void)base, (void)path;
    *elf = elf_memory(file->bytes, file->size);
    return -1;
}

/* With errno at zero, libdwfl goes on to the tables that the file itself has. */
static int give_no_debug_file(Dwfl_Module *module, void **context, const char *name,
                              Dwarf_Addr base, const char *path, const char *link, GElf_Word crc,
                              char **found) {
    (void)module, (void)context, (void)name, (void)base, (void)path, (void)link, (void)crc,
        (void)found;
    errno = 0;
    return -1;
}

static Dwfl_Module *report_file(Symbols *symbols, const ElfFile *file, GElf_Addr *bias) {
    static const Dwfl_Callbacks callbacks = {.find_elf = give_elf,
                                             .find_debuginfo = give_no_debug_file,
                                             .section_address = dwfl_offline_section_address};
    void **context = NULL;
    symbols->session = memory_checked(dwfl_begin(&callbacks));
    Dwfl_Module *module = memory_checked(dwfl_report_module(symbols->session, "", 0, 1));
    dwfl_report_end(symbols->session, NULL, NULL);
    dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
    *context = (void *)file;
    dwfl_module_getelf(module, bias);
    return module;
}

/* Zero unless it is a piece of a function, such as foo.cold. Those are always static. */
static uint32_t add_whole_of(Interner *wholes, const Symbol *piece) {
    const size_t length = piece->file ? symbol_base_length(piece->name) : 0;
    return length > 0 && piece->name[length] == '.' ? interner_add(wholes, piece->name, length) : 0;
}

/* Unless the file of foo.cold has a foo, the piece is the global foo's, and so has no file. */
static void settle_files(Symbols *symbols) {
    Interner wholes = {0};
    Interner definitions = {0}; /* each is one of those and its file */
    ARRAY_EACH(symbol, &symbols->sorted)
        add_whole_of(&wholes, symbol);
    for (size_t i = 0; interner_count(&wholes) > 0 && i < symbols->sorted.count; i++) {
        const Symbol *symbol = &symbols->sorted.items[i];
        const uintptr_t key[] = {interner_find(&wholes, symbol->name, strlen(symbol->name)),
                                 (uintptr_t)symbol->file};
        if (key[0]) {
            interner_add(&definitions, key, sizeof key);
        }
    }
    ARRAY_EACH(symbol, &symbols->sorted) {
        const uintptr_t own[] = {add_whole_of(&wholes, symbol), (uintptr_t)symbol->file};
        const uintptr_t global[] = {own[0], 0};
        if (own[0] && !interner_find(&definitions, own, sizeof own) &&
            interner_find(&definitions, global, sizeof global)) {
            symbol->file = NULL;
        }
    }
    interner_free(&wholes);
    interner_free(&definitions);
}

static void sort_symbols(Symbols *symbols) {
    ARRAY_SORT_BY(&symbols->sorted, Symbol, start);
    Symbol *items = symbols->sorted.items;
    for (size_t first = 0, end = 0; first < symbols->sorted.count; first = end) {
        while (end < symbols->sorted.count && items[end].start == items[first].start) {
            end++;
        }
        array_sort(items + first, end - first, sizeof *items, compare_aliases, NULL);
    }
}

void symbols_load(Symbols *symbols, const ElfFile *elf_file) {
    GElf_Addr bias = 0;
    Dwfl_Module *module = report_file(symbols, elf_file, &bias);
    const int count = dwfl_module_getsymtab(module);
    const char *file = NULL;
    bool has_local_function = false; /* those come first, and stripping removes them */
    for (int index = 1; index < count; index++) {
        GElf_Sym entry;
        GElf_Addr address = 0;
        GElf_Word section = 0;
        const char *name =
            dwfl_module_getsym_info(module, index, &entry, &address, &section, NULL, NULL);
        if (!name) {
            continue;
        }
        const int type = GELF_ST_TYPE(entry.st_info);
        const bool is_global = GELF_ST_BIND(entry.st_info) != STB_LOCAL;
        /* Assembly often leaves its functions' types out. */
        const bool is_code = type == STT_FUNC || type == STT_GNU_IFUNC ||
                             (type == STT_NOTYPE && (is_global || entry.st_size));
        has_local_function = has_local_function || (type == STT_FUNC && !is_global);
        if (type == STT_FILE) {
            file = name[0] ? name : NULL;
        } else if (is_code && name[0] && section != SHN_UNDEF) {
            ARRAY_PUSH(&symbols->sorted,
                       (Symbol){.start = address - bias,
                                .size = entry.st_size,
                                .name = name,
                                .file = is_global ? NULL : file,
                                .is_global = is_global,
                                .is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
                                .is_in_full_table = has_local_function && type == STT_FUNC});
        }
    }
    settle_files(symbols);
    sort_symbols(symbols);
}

void symbols_free(Symbols *symbols) {
    ARRAY_FREE(&symbols->sorted);
    dwfl_end(symbols->session);
}

static Symbol *last_at_or_before(const Symbols *symbols, uint64_t address) {
    return ARRAY_LAST_UP_TO(&symbols->sorted, &(Symbol){.start = address}, compare_starts);
}

const Symbol *symbols_find(const Symbols *symbols, uint64_t address, uint64_t function_start) {
    Symbol *symbol = last_at_or_before(symbols, address);
    /* Assembly may have neither sizes nor unwind entries. Unstripped, the next symbol ends it. */
    const bool runs_on = symbol && symbol->size == 0 && symbol->is_in_full_table &&
                         !function_start && symbol != ARRAY_LAST(&symbols->sorted);
    if (symbol && address - symbol->start >= symbol->size && !runs_on) {
        symbol = last_at_or_before(symbols, function_start);
        if (symbol && (symbol->start != function_start ||
                       (symbol->size > 0 && address - symbol->start >= symbol->size))) {
            return NULL;
        }
    }
    return symbol;
}
