#include "system/mapped_file.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/memory.h"
#include "symbolize/elf_file.h"

void mapped_files_init(MappedFiles *files) {
    elf_version(EV_CURRENT);
    *files = (MappedFiles){.by_identity = INTERNER_OF(MappedFile)};
}

/* Its section headers come last. */
int vdso_open(void) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    const int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (fd >= 0 &&
        write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* The process may have another root, and its file may have been deleted. */
static int open_same(pid_t pid, Root root, const Mapping *mapping, struct stat *status) {
    OWNED_STRING program = memory_format("/proc/%d/exe", pid);
    const struct {
        Root root;
        const char *path;
    } places[] = {{root, mapping->path}, {ROOT_OURS, mapping->path}, {ROOT_OURS, program}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const int fd = root_open_file(places[i].root, places[i].path, 0, status);
        if (fd >= 0 && status->st_ino == mapping->inode) {
            return fd;
        }
        if (fd >= 0) {
            close(fd);
        }
    }
    return -1;
}

static void close_file(MappedFile *file) {
    if (file->elf) {
        elf_end(file->elf);
        close(file->fd);
    }
    ARRAY_FREE(&file->loads);
    ARRAY_FREE(&file->eh_frame_index);
    ARRAY_FREE(&file->symbols);
    *file = (MappedFile){0};
}

/* It is read, not mapped, so that one that is overwritten in place cannot crash us. */
static void load_file(MappedFile *file, int fd, const struct stat *status) {
    GElf_Ehdr header;
    GElf_Phdr segment;
    *file = (MappedFile){.fd = fd,
                         .elf = elf_begin(fd, ELF_C_READ, NULL),
                         .size = status->st_size,
                         .modified = clock_nanoseconds(status->st_mtim)};
    const bool is_ours = gelf_getehdr(file->elf, &header) && header.e_machine == ARCH_ELF_MACHINE;
    for (int i = 0; is_ours && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD) {
            ARRAY_PUSH(&file->loads, segment);
        }
    }
    if (!file->elf) {
        close(fd);
    }
    if (file->loads.count == 0) {
        close_file(file);
    }
}

/* Half of the descriptors are left for everything else. */
static bool make_room(MappedFiles *files) {
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (files->open_count >= descriptors.rlim_cur / 2) {
        mapped_files_forget(files);
    }
    return files->open_count < descriptors.rlim_cur / 2;
}

MappedFile *mapped_files_open(MappedFiles *files, pid_t pid, Root root, const Mapping *mapping) {
    struct stat status = {0};
    const int fd = strcmp(mapping->path, VDSO_NAME) == 0 ? vdso_open()
                                                         : open_same(pid, root, mapping, &status);
    if (fd < 0) {
        return NULL;
    }
    const uint64_t identity[] = {status.st_dev, status.st_ino, (uint64_t)status.st_size,
                                 (uint64_t)clock_nanoseconds(status.st_mtim)};
    MappedFile *file = interner_put(&files->by_identity, identity, sizeof identity);
    if (file->elf || !make_room(files)) {
        close(fd);
    } else {
        load_file(file, fd, &status);
        files->open_count += file->elf != NULL;
    }
    return file->elf ? file : NULL;
}

void mapped_files_forget(MappedFiles *files) {
    INTERNER_EACH(id, &files->by_identity) {
        MappedFile *file = interner_at(&files->by_identity, id);
        if (file->elf && file->users == 0) {
            files->open_count--;
            close_file(file);
        }
    }
}

void mapped_files_free(MappedFiles *files) {
    mapped_files_forget(files);
    interner_free(&files->by_identity);
}

uintptr_t mapped_file_bias(const MappedFile *file, const Mapping *mapping) {
    const GElf_Phdr *mapped = &file->loads.items[0];
    ARRAY_EACH(load, &file->loads) {
        if ((load->p_flags & PF_X) && mapping->offset < load->p_offset + load->p_filesz) {
            mapped = load;
            break;
        }
    }
    return mapping->start - mapping->offset + mapped->p_offset - mapped->p_vaddr;
}

const GElf_Phdr *mapped_file_segment(const MappedFile *file, uintptr_t address) {
    const uintptr_t page_mask = -(uintptr_t)getpagesize();
    const GElf_Phdr *last = NULL;
    ARRAY_EACH(load, &file->loads)
        last = (load->p_vaddr & page_mask) <= address ? load : last;
    return last && address < last->p_vaddr + last->p_filesz ? last : NULL;
}

GElf_Shdr elf_section_named(Elf *elf, const char *name) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *found = elf_section_name(elf, section);
        if (found && strcmp(found, name) == 0 && gelf_getshdr(section, &header)) {
            return header;
        }
    }
    return (GElf_Shdr){0};
}

/* A C program's static variable of a global's name would be some other thing. */
static void index_symbols(MappedFile *file, Elf_Scn *table, size_t names) {
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const bool is_local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
        const char *name =
            symbol.st_shndx != SHN_UNDEF ? elf_strptr(file->elf, names, symbol.st_name) : NULL;
        if (name && (!is_local || strncmp(name, "_ZN", strlen("_ZN")) == 0)) {
            ARRAY_PUSH(&file->symbols,
                       (SymbolHash){XXH3_64bits(name, strlen(name)), symbol.st_value});
        }
    }
}

uintptr_t mapped_file_symbol(MappedFile *file, const char *name) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         !file->has_symbols && (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB)) {
            index_symbols(file, section, header.sh_link);
        }
    }
    file->has_symbols = true;
    const uint64_t hash = XXH3_64bits(name, strlen(name));
    ARRAY_EACH(symbol, &file->symbols) {
        if (symbol->hash == hash) {
            return symbol->address;
        }
    }
    return 0;
}
