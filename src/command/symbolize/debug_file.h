/* A binary's DWARF, in whichever files it has been packaged. */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/elf_file.h"

typedef struct DebugFile {
    Dwarf *dwarf;     /* NULL if there is none */
    ElfFile sections; /* what that reads: a copy of the handle of one of the files below, or of the
                         binary */
    /* What is missing, why, and the cure, as it would follow "FILE has". Or NULL. */
    const char *problem;

    char *binary_path;
    char *path;       /* of the file that has the DWARF */
    ElfFile separate; /* that file, if it is not the binary. It may have the symbols too */
    ElfFile unpacked;
    ElfFile supplement;
    Dwarf *supplement_dwarf;
    ElfFile package;
    bool has_sought_package;
    long faults_at_release; /* the thread's count of page faults */
} DebugFile;

/* `binary` must outlast the result. */
DebugFile debug_file_open(const ElfFile *binary, const char *path);
void debug_file_close(DebugFile *debug);

/* Call it between look-ups, so that a huge file's pages do not pile up in this process. */
void debug_file_limit_memory(DebugFile *debug);

/* The entry that has a unit's functions: its own, or with split DWARF, one in another file. */
Dwarf_Die debug_file_unit_root(DebugFile *debug, Dwarf_Die unit);
