/* A .dwp file: the split units of a whole binary, with an index. */
#pragma once

#include "symbolize/elf_file.h"

/* Makes the .dwo file that a unit came from. Returns false if the package has no such unit. */
bool debug_package_extract(const ElfFile *package, uint64_t unit_id, ElfFile *unit);
