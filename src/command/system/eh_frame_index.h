/* `gcc -static` links unwind entries, but not the sorted table of .eh_frame_hdr. This makes one for
 * a program's file, which the command reads from outside. */
#pragma once

#include <seam/runtime.h>

#include "system/mapped_file.h"

/*
 * `memory` has the file at its own addresses. Returns the file's `eh_frame_index_address`, which is
 * just below those, where such a program has nothing; or zero if it has no entries.
 */
uintptr_t eh_frame_index_make(MappedFile *file, const SeamMemory *memory);
