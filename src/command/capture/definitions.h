/* The functions and code that a capture's frames refer to. Strings point into the capture's
 * records. */
#pragma once

#include "capture/code_log.h"
#include "capture/elf_images.h"
#include "capture/ids.h"
#include "capture/source_files.h"

typedef struct RawModule {
    Image *image;
    uint64_t bias;
    int32_t pid;
} RawModule;

typedef struct RawFunction {
    WireFunction wire;
    Definition definition; /* as the runtime gave it */
    const char *file;
    const char *language;
    Source *source; /* if it is in a file */
    WireId owner;   /* the process that defined it, once the end of a period has found that out */
    uint32_t idle_sweeps; /* how often the caches of handles have been emptied since its last use */
} RawFunction;

typedef struct RawSymbol {
    WireSymbol wire;
    Definition definition;
} RawSymbol;

typedef struct RawInstruction {
    WireInstruction wire;
    const char *opcode;
    const char *operands;
} RawInstruction;

typedef struct RawBlob {
    Bytes bytes; /* in its record if it is of one piece, and otherwise a copy */
    size_t received;
    bool is_copy;
} RawBlob;

typedef struct Definitions {
    Interner modules; /* these three are by WireId */
    Interner functions;
    Interner blobs;
    ARRAY(WireMark) marks;
    ARRAY(RawSymbol) symbols;
    ARRAY(RawInstruction) instructions;
    CodeLog code;
} Definitions;

void definitions_init(Definitions *definitions);
void definitions_free(Definitions *definitions);

/* NULL unless all of it has come. */
const Bytes *definitions_blob(const Definitions *definitions, WireId id);
