/* The ELF files that other processes have mapped. They can still be read when those have gone. */
#pragma once

#include <gelf.h>
#include <sys/types.h>

#include "base/interner.h"
#include "base/root.h"

#define VDSO_NAME "[vdso]"

/* Code that a process has mapped. */
typedef struct Mapping {
    uintptr_t start;
    uintptr_t end;
    uint64_t offset;
    uintptr_t first; /* where the file's first byte is likely to be */
    uint64_t inode;
    char *path; /* as the kernel gives it */
} Mapping;

typedef struct SymbolHash {
    uint64_t hash; /* of its name */
    uintptr_t address;
} SymbolHash;

/* Its addresses are the file's own. */
typedef struct MappedFile {
    int fd;
    Elf *elf; /* NULL once it is closed */
    size_t users;
    int64_t size;
    int64_t modified;
    ARRAY(GElf_Phdr) loads; /* at least one */
    ARRAY(SymbolHash) symbols;
    bool has_symbols; /* they have been read */
    /* Stands in for a missing .eh_frame_hdr, as though it lay at this address. */
    Bytes eh_frame_index;
    uintptr_t eh_frame_index_address;
} MappedFile;

typedef struct MappedFiles {
    Interner by_identity;
    size_t open_count;
} MappedFiles;

void mapped_files_init(MappedFiles *files);

/*
 * NULL if that very file cannot be had, or too many are in use. Add one to its `users` to keep it.
 */
MappedFile *mapped_files_open(MappedFiles *files, pid_t pid, Root root, const Mapping *mapping);

/* Closes those that have no users. */
void mapped_files_forget(MappedFiles *files);
void mapped_files_free(MappedFiles *files);

/* What a process that has this mapping of it adds to its addresses. */
uintptr_t mapped_file_bias(const MappedFile *file, const Mapping *mapping);

/* The segment that maps the page at `address` from the file, or NULL. */
const GElf_Phdr *mapped_file_segment(const MappedFile *file, uintptr_t address);

/* The address of a symbol, or zero. */
uintptr_t mapped_file_symbol(MappedFile *file, const char *name);

/* A file that has our vDSO, which every process on this kernel shares; or -1. */
int vdso_open(void);

/* Its header is blank if there is no such section. */
GElf_Shdr elf_section_named(Elf *elf, const char *name);
