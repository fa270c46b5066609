/* Makes an ELF file of plain debug sections, for packagings that libdw does not read itself. */
#pragma once

#include "symbolize/elf_file.h"

/* Each section is followed by this many bytes that nothing else uses. */
enum { DEBUG_SECTION_SLACK = 32 };

/* A zeroed one is empty. */
typedef struct DebugSections {
    Bytes image;
    Bytes names;
    ARRAY(Elf64_Shdr) headers;
} DebugSections;

/* Returns its copy of the contents, which lasts until the next call. */
char *debug_sections_add(DebugSections *sections, const char *name, Span contents);

/* Leaves `sections` empty. */
ElfFile debug_sections_finish(DebugSections *sections);

/* Whether any is compressed. libdw would decompress them all, slowly, and only from zlib. */
bool debug_sections_need_unpacking(const ElfFile *file);

/* Makes a file of the debug sections of another, decompressed. It is closed if that fails. */
ElfFile debug_sections_unpack(const ElfFile *file);
