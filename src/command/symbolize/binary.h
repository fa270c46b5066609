/* One ELF file with its debug information: from addresses to functions and lines. */
#pragma once

#include <stdint.h>

#include "symbolize/disassemble.h"
#include "symbolize/elf_file.h"
#include "symbolize/source_frame.h"

typedef struct Binary Binary;

/*
 * Takes over a loaded file, and indexes it, which is the slow part. `path` is for finding other
 * files of debug information; a server is asked for one only if DEBUGINFOD_URLS is set. A Binary
 * holds no descriptor, and may be used by one thread at a time.
 */
Binary *binary_open(ElfFile file, const char *path);
void binary_close(Binary *binary);

/* In hexadecimal; empty if it has none. */
const char *binary_build_id(const Binary *binary);

/* What the frames so far have lacked of its debug information, as it would follow "FILE has". */
const char *binary_problem(const Binary *binary);

/*
 * Fills `frames` with the function at `address` and then those inlined into it, so with at least
 * one. `function_start` comes from the unwind tables, or is zero. Both are addresses of the file.
 */
void binary_resolve(Binary *binary, uint64_t address, uint64_t function_start,
                    SourceFrames *frames);

/* Only the `file` and `line` of the innermost of those frames, which is much quicker. */
SourceFrame binary_line(Binary *binary, uint64_t address);

/* The machine code of the function that starts at an address, or NULL if its end is unknown. */
const char *binary_function_code(Binary *binary, uint64_t start, size_t *size);

/* The function that a call with this target, or else this slot, reaches. NULL if it has no name. */
const char *binary_target_name(Binary *binary, Disassembler *disassembler, uint64_t target,
                               uint64_t slot);

/* The caller frees the result. */
char *build_id_format(const uint8_t *bytes, size_t size);
