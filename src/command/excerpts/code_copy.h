/* Copies ranges of machine code into the profile, with their lines and what they call. */
#pragma once

#include "naming/naming.h"

/* All that there is of one compilation, or of one native function. */
typedef struct CodeBytes {
    const char *bytes;
    uint32_t size;
    uint64_t address;
    /* Generated code has the first two, and native code the others. */
    CodeId id;
    RawCodeId raw;
    const Image *image;
    FunctionId function;
} CodeBytes;

typedef struct ByteRange {
    uint32_t start;
    uint32_t end;
} ByteRange;

typedef ARRAY(ByteRange) ByteRanges;

/* Where code was loaded, or moved to. */
typedef struct Arrival {
    uint64_t address;
    RawCodeId code; /* zero for a move */
} Arrival;

typedef struct CodeCopier {
    Naming *naming;
    Profile *profile;
    Disassembler *disassembler;
    ARRAY(Arrival) arrivals; /* by address, once one is needed */
} CodeCopier;

CodeCopier code_copy_open(Naming *naming);
void code_copy_close(CodeCopier *copier);

/*
 * Copies the instructions that start in the ranges, which are sorted. Generated code must come
 * first, in the order of its ids.
 */
void code_copy_add(CodeCopier *copier, const CodeBytes *code, const ByteRanges *ranges);
