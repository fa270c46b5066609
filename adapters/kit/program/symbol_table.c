#include "symbol_table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdalign.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kit/modules.h"

static SymbolTable map_file(const char *path) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0) {
        return (SymbolTable){0};
    }
    const char *bytes = fstat(descriptor, &status) == 0
                            ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                            : MAP_FAILED;
    close(descriptor);
    return bytes == MAP_FAILED ? (SymbolTable){0}
                               : (SymbolTable){.file = bytes, .file_size = status.st_size};
}

static const void *part_of(const SymbolTable *table, uint64_t offset, uint64_t size,
                           size_t alignment) {
    const bool fits = offset <= table->file_size && size <= table->file_size - offset;
    return table->file && fits && offset % alignment == 0 ? table->file + offset : NULL;
}

static SymbolTable read_table(const char *path) {
    SymbolTable table = map_file(path);
    const Elf64_Ehdr *header = part_of(&table, 0, sizeof *header, alignof(Elf64_Ehdr));
    const Elf64_Shdr *sections =
        header ? part_of(&table, header->e_shoff, header->e_shnum * sizeof *sections,
                         alignof(Elf64_Shdr))
               : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        const Elf64_Shdr *symbols = &sections[i];
        if (symbols->sh_type == SHT_SYMTAB && symbols->sh_link < header->e_shnum) {
            const Elf64_Shdr *names = &sections[symbols->sh_link];
            table.symbols =
                part_of(&table, symbols->sh_offset, symbols->sh_size, alignof(Elf64_Sym));
            table.names = part_of(&table, names->sh_offset, names->sh_size, 1);
            table.names_size = names->sh_size;
            table.count = table.symbols && table.names ? symbols->sh_size / sizeof(Elf64_Sym) : 0;
        }
    }
    return table;
}

SymbolTable symbol_table_open(const SeamModule *module, const char *one, const char *other) {
    const int saved_errno = errno;
    SymbolTable table = read_table(module->path);
    table.bias = module_address(module, one) - symbol_table_find(&table, one, 1);
    const bool is_as_loaded = symbol_table_find(&table, other, 1) == module_address(module, other);
    table.count = is_as_loaded ? table.count : 0;
    errno = saved_errno;
    return table;
}

void symbol_table_close(const SymbolTable *table) {
    if (table->file) {
        munmap((void *)table->file, table->file_size);
    }
}

uintptr_t symbol_table_find(const SymbolTable *table, const char *name, size_t size) {
    const size_t length = strlen(name);
    uintptr_t found = 0;
    size_t count = 0;
    for (size_t i = 0; i < table->count; i++) {
        const Elf64_Sym *symbol = &table->symbols[i];
        if (symbol->st_size >= size && symbol->st_name + length < table->names_size &&
            memcmp(table->names + symbol->st_name, name, length + 1) == 0) {
            found = table->bias + symbol->st_value;
            count++;
        }
    }
    return count == 1 ? found : 0;
}
