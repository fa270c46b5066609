#include "symbolize/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_COPIED = 128 << 20 };

bool elf_file_map(ElfFile *file, int fd, Error *error) {
    struct stat status;
    *file = (ElfFile){0};
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) {
        return FAIL(error, "it is not an ELF file");
    }
    char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED) {
        return FAIL(error, "%s", strerror(errno));
    }
    *file = (ElfFile){.bytes = bytes, .size = (size_t)status.st_size, .is_mapped = true};
    return true;
}

/* Zero, or the errno. Where a file has been cut short, a load would be SIGBUS; this is EFAULT. */
static int write_all(int fd, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(fd, bytes + done, size - done);
        if (written <= 0) {
            return errno;
        }
        done += (size_t)written;
    }
    return 0;
}

/* A copy cannot be overwritten under us. A large file is only checked to be still whole. */
static bool replace_by_copy(ElfFile *file) {
    const size_t size = file->size <= LARGEST_COPIED ? file->size : 1;
    const int fd = memfd_create("binary", MFD_CLOEXEC);
    if (fd < 0) {
        return true;
    }
    const int cause = write_all(fd, file->bytes + file->size - size, size);
    ElfFile copy;
    Error ignored;
    if (cause == 0 && size == file->size && elf_file_map(&copy, fd, &ignored)) {
        elf_file_close(file);
        *file = copy;
    }
    close(fd);
    return cause != EFAULT;
}

static Elf *begin(const ElfFile *file) {
    elf_version(EV_CURRENT);
    return elf_memory(file->bytes, file->size);
}

bool elf_file_load(ElfFile *file, Error *error) {
    const bool is_whole = file->is_immutable || replace_by_copy(file);
    /* libelf changes a section's header as it decompresses the section. */
    if (is_whole && mprotect(file->bytes, file->size, PROT_READ | PROT_WRITE) == 0) {
        file->elf = begin(file);
    }
    if (elf_kind(file->elf) == ELF_K_ELF) {
        return true;
    }
    elf_file_close(file);
    return FAIL(error,
                is_whole ? "it is not an ELF file" : "it was replaced while the program ran");
}

static bool adopt(ElfFile *file, int fd, bool is_immutable) {
    Error ignored;
    if (fd < 0) {
        return false;
    }
    const bool is_mapped = elf_file_map(file, fd, &ignored);
    close(fd);
    file->is_immutable = is_immutable;
    return is_mapped && elf_file_load(file, &ignored);
}

bool elf_file_adopt(ElfFile *file, int fd) {
    return adopt(file, fd, false);
}

bool elf_file_open(ElfFile *file, const char *path) {
    return elf_file_adopt(file, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

bool elf_file_open_immutable(ElfFile *file, const char *path) {
    return adopt(file, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), true);
}

ElfFile elf_file_of(Bytes contents) {
    ElfFile file = {.bytes = contents.items, .size = contents.count};
    file.elf = begin(&file);
    return file;
}

void elf_file_close(ElfFile *file) {
    elf_end(file->elf);
    if (file->is_mapped) {
        munmap(file->bytes, file->size);
    } else {
        free(file->bytes);
    }
    *file = (ElfFile){0};
}

bool elf_file_is_on_disk(const ElfFile *file) {
    return file->is_mapped && file->size > LARGEST_COPIED;
}

/* Only whole pages of the section's own: libelf may have changed the headers in a neighbour. */
void elf_file_release(const ElfFile *file, const char *name) {
    const uint64_t page = (uint64_t)getpagesize();
    GElf_Shdr header;
    if (!gelf_getshdr(elf_file_find_section(file, name), &header) ||
        header.sh_offset > file->size || header.sh_size > file->size - header.sh_offset) {
        return;
    }
    const uint64_t start = (header.sh_offset + page - 1) / page * page;
    const uint64_t end = (header.sh_offset + header.sh_size) / page * page;
    if (start < end) {
        madvise(file->bytes + start, end - start, MADV_DONTNEED);
    }
}

const char *elf_section_name(Elf *elf, Elf_Scn *section) {
    GElf_Shdr header;
    size_t names = 0;
    return elf_getshdrstrndx(elf, &names) == 0 && gelf_getshdr(section, &header)
               ? elf_strptr(elf, names, header.sh_name)
               : NULL;
}

Elf_Scn *elf_file_find_section(const ElfFile *file, const char *name) {
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *found = elf_section_name(file->elf, section);
        if (found && strcmp(found, name) == 0 && gelf_getshdr(section, &header) &&
            header.sh_type != SHT_NOBITS && header.sh_size > 0) {
            return section;
        }
    }
    return NULL;
}

Span elf_file_section(const ElfFile *file, const char *name) {
    Elf_Scn *section = elf_file_find_section(file, name);
    GElf_Shdr header;
    const bool is_plain = gelf_getshdr(section, &header) &&
                          (!(header.sh_flags & SHF_COMPRESSED) || elf_compress(section, 0, 0) > 0);
    const Elf_Data *data = is_plain ? elf_getdata(section, NULL) : NULL;
    return data && data->d_buf ? (Span){data->d_buf, (char *)data->d_buf + data->d_size}
                               : span_of("");
}

Span elf_file_build_id(const ElfFile *file) {
    const void *id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(file->elf, &id);
    return size > 0 ? (Span){id, (const char *)id + size} : span_of("");
}
