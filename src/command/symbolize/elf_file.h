/* An ELF file in memory. It holds no descriptor, since a recording may have thousands of files. */
#pragma once

#include <gelf.h>

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"

/* A zeroed one is closed. */
typedef struct ElfFile {
    char *bytes;
    size_t size;
    bool is_mapped;    /* and otherwise allocated */
    bool is_immutable; /* nobody overwrites it, so it needs no copy */
    Elf *elf;          /* NULL until it is loaded */
} ElfFile;

/*
 * Holds on to a file without reading it. That outlasts its deletion, but not its being overwritten
 * in place. The caller keeps `fd`.
 */
bool elf_file_map(ElfFile *file, int fd, Error *error);

/* Makes a mapped file usable, as it is now. On failure it is closed. */
bool elf_file_load(ElfFile *file, Error *error);

/* Each of these both maps and loads a file. The second takes over `fd`, which may be negative. */
bool elf_file_open(ElfFile *file, const char *path);
bool elf_file_adopt(ElfFile *file, int fd);

/* As elf_file_open, for a file that is named after its contents, and so is never overwritten. */
bool elf_file_open_immutable(ElfFile *file, const char *path);

/* Takes over the contents of a file, and loads it. */
ElfFile elf_file_of(Bytes contents);

void elf_file_close(ElfFile *file);

/* Whether a loaded file was too large to copy, so that its pages are read as they are needed. */
bool elf_file_is_on_disk(const ElfFile *file);

/* Gives back the memory of a section of such a file. The section can still be read. */
void elf_file_release(const ElfFile *file, const char *name);

/* NULL if it has no section of that name, or one with no contents. */
Elf_Scn *elf_file_find_section(const ElfFile *file, const char *name);

/* A section's contents, with zlib's compression undone. Empty if they cannot be had. */
Span elf_file_section(const ElfFile *file, const char *name);

/* Empty if it has none. */
Span elf_file_build_id(const ElfFile *file);

/* NULL if it cannot be read. */
const char *elf_section_name(Elf *elf, Elf_Scn *section);
