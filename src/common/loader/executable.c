#include "loader/executable.h"

#include <fcntl.h>
#include <string.h>

#include "syscall/syscall.h"

bool executable_open(Executable *file, int directory, const char *path) {
    file->fd = (int)SYSCALL(openat, directory, (long)path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->fd < 0) {
        return false;
    }
    memset(file->head, 0, sizeof file->head);
    const long size = SYSCALL(pread64, file->fd, (long)file->head, sizeof file->head, 0);
    file->head_size = size > 0 ? (size_t)size : 0;
    return true;
}

void executable_close(const Executable *file) {
    SYSCALL(close, file->fd);
}

bool executable_is_elf(const Executable *file) {
    return memcmp(file->head, ELFMAG, SELFMAG) == 0;
}

bool executable_is_native(const Executable *file) {
    return executable_is_elf(file) && file->elf.e_ident[EI_CLASS] == ELFCLASS64 &&
           file->elf.e_machine == ARCH_ELF_MACHINE;
}

bool executable_read(const Executable *file, uint64_t offset, void *to, size_t size) {
    if (offset <= file->head_size && size <= file->head_size - offset) {
        memcpy(to, file->head + offset, size);
        return true;
    }
    return SYSCALL(pread64, file->fd, (long)to, (long)size, (long)offset) == (long)size;
}

static bool read_segment(const Executable *file, size_t index, Elf64_Phdr *segment) {
    return index < file->elf.e_phnum &&
           executable_read(file, file->elf.e_phoff + index * sizeof *segment, segment,
                           sizeof *segment);
}

bool executable_segment(const Executable *file, uint32_t type, Elf64_Phdr *segment) {
    for (size_t i = 0; read_segment(file, i, segment); i++) {
        if (segment->p_type == type) {
            return true;
        }
    }
    return false;
}

static bool read_at_address(const Executable *file, uint64_t address, void *to, size_t size) {
    Elf64_Phdr segment;
    for (size_t i = 0; read_segment(file, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz) {
            return executable_read(file, address - segment.p_vaddr + segment.p_offset, to, size);
        }
    }
    return false;
}

typedef struct Dynamic {
    uint64_t strings;
    size_t strings_size;
    bool has_soname;
} Dynamic;

static Dynamic read_dynamic(const Executable *file) {
    enum { MOST_ENTRIES = 32 }; /* a loader has about 20 */
    Elf64_Dyn entries[MOST_ENTRIES] = {0};
    Elf64_Phdr segment;
    Dynamic dynamic = {0};
    if (executable_segment(file, PT_DYNAMIC, &segment)) {
        executable_read(file, segment.p_offset, entries,
                        segment.p_filesz < sizeof entries ? segment.p_filesz : sizeof entries);
    }
    for (size_t i = 0; i < MOST_ENTRIES && entries[i].d_tag != DT_NULL; i++) {
        if (entries[i].d_tag == DT_STRTAB) {
            dynamic.strings = entries[i].d_un.d_ptr;
        } else if (entries[i].d_tag == DT_STRSZ) {
            dynamic.strings_size = entries[i].d_un.d_val;
        } else if (entries[i].d_tag == DT_SONAME) {
            dynamic.has_soname = true;
        }
    }
    return dynamic;
}

bool executable_has_soname(const Executable *file) {
    return read_dynamic(file).has_soname;
}

bool executable_has_string(const Executable *file, const char *wanted) {
    enum { MOST_BYTES = 1536 }; /* twice what glibc's loader has */
    char strings[MOST_BYTES];
    const Dynamic dynamic = read_dynamic(file);
    const size_t size = dynamic.strings_size < MOST_BYTES ? dynamic.strings_size : MOST_BYTES;
    return read_at_address(file, dynamic.strings, strings, size) &&
           memmem(strings, size, wanted, strlen(wanted) + 1);
}
