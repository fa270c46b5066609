#include "hooks.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit/modules.h"
#include "process.h"

static CogProcess *hooked;

typedef struct File {
    const char *bytes;
    size_t size;
} File;

typedef struct SymbolTable {
    const Elf64_Sym *symbols;
    size_t count;
    const char *names;
    size_t names_size;
} SymbolTable;

static File map_file(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0) {
        return (File){0};
    }
    const char *bytes = fstat(descriptor, &status) == 0
                            ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                            : MAP_FAILED;
    close(descriptor);
    return bytes == MAP_FAILED ? (File){0} : (File){bytes, status.st_size};
}

static const void *part_of(File file, uint64_t offset, uint64_t size, size_t alignment) {
    const bool fits = file.bytes && offset <= file.size && size <= file.size - offset;
    return fits && offset % alignment == 0 ? file.bytes + offset : NULL;
}

static SymbolTable symbol_table_of(File file) {
    const Elf64_Ehdr *header = part_of(file, 0, sizeof *header, WORD);
    const Elf64_Shdr *sections =
        header ? part_of(file, header->e_shoff, header->e_shnum * sizeof *sections, WORD) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum) {
            const Elf64_Shdr *names = &sections[sections[i].sh_link];
            const SymbolTable table = {part_of(file, sections[i].sh_offset, sections[i].sh_size, WORD),
                                       sections[i].sh_size / sizeof(Elf64_Sym),
                                       part_of(file, names->sh_offset, names->sh_size, 1),
                                       names->sh_size};
            return table.symbols && table.names ? table : (SymbolTable){0};
        }
    }
    return (SymbolTable){0};
}

/* A name that ends in "+" means a struct's second word. Zero unless just one symbol has the name. */
static uintptr_t look_up(const SymbolTable *table, const char *name, unsigned type) {
    const size_t length = strcspn(name, "+");
    uintptr_t found = 0;
    size_t count = 0;
    for (const Elf64_Sym *each = table->symbols; each && each < table->symbols + table->count; each++) {
        if (ELF64_ST_TYPE(each->st_info) == type && each->st_size >= WORD &&
            each->st_name + length < table->names_size && !table->names[each->st_name + length] &&
            memcmp(table->names + each->st_name, name, length) == 0) {
            found = each->st_value + (name[length] ? WORD : 0);
            count++;
        }
    }
    return count == 1 ? found : 0;
}

/* Returns whether it has found them all. */
static bool find_statistics(const SeamModule *module, const SymbolTable *table, CogProcess *process) {
    const uintptr_t bias = process->interpret - look_up(table, "interpret", STT_FUNC);
    /* The file may have been replaced since it was loaded. */
    bool has_all = bias + look_up(table, "fullGC", STT_FUNC) == process->full_collection;
    const bool is_this_build = has_all;
    for (size_t i = 0; is_this_build && i < COG_STATISTICS; i++) {
        for (size_t k = 0; k < 2 && cog_statistics[i].variables[k][0]; k++) {
            const uintptr_t value = look_up(table, cog_statistics[i].variables[k], STT_OBJECT);
            const bool is_found = value && bias + value - module->start < module->end - module->start;
            process->statistics.addresses[i][k] = is_found ? bias + value : 0;
            has_all = has_all && is_found;
        }
    }
    return has_all;
}

static void report_at_exit(void) {
    CogProcess *process = hooked;
    if (!process->is_refused && read_word(&own_memory, process->at.stack_pointer)) {
        cog_statistics_report(&process->statistics, &own_memory, true);
    }
}

void cog_hook(const SeamModule *module, void *context) {
    CogProcess *process = context;
    if (hooked || !module_address(module, "compactCogCompiledCode") || process->is_refused) {
        return;
    }
    const int saved_errno = errno;
    const File file = map_file(module->path);
    const SymbolTable table = symbol_table_of(file);
    if (!find_statistics(module, &table, process)) {
        seam_warn("Cog's counters are missing from its symbol table, so the VM report lacks some or "
                  "all of its collections, events and sizes. Use a VM that is not stripped.");
    }
    if (file.bytes) {
        munmap((void *)file.bytes, file.size);
    }
    hooked = process;
    atexit(report_at_exit);
    errno = saved_errno;
}
