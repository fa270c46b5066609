/*
 * Decodes both of Cog's sets of bytecodes, V3 and Sista V1. Positions count from a method's first
 * slot. An offset in a profile is one more, which makes it the pc that the image's tools show.
 */
#pragma once

#include "kit/byte_stream.h"
#include "objects.h"

typedef struct CogInstruction {
    uint32_t position; /* of its first extension, if it has any */
    uint32_t next;
    uint32_t target;  /* of a jump; or the end of the block whose bytecodes follow; or zero */
    int32_t selector; /* the index of a send's literal, or -1 */
    uint8_t bytes[4];
    uint8_t size;
    unsigned flags;
    const char *name;
} CogInstruction;

enum {
    COG_SENDS = 1,
    COG_MAPPED = 2, /* compiled code has an entry for it in its map */
    COG_RETURNS = 4,
    COG_MAKES_BLOCK = 8,
};

/* Goes through one method or block, without the blocks that lie inside it. */
typedef struct CogDecoder {
    const CogVm *vm;
    const CogBytecodes *method;
    ByteStream bytes;
    bool is_in_block;
    uint32_t position;
    uint32_t furthest_target;
    bool has_ended;
} CogDecoder;

/* `block` is the position of a block that lies inside the method, or zero. */
CogDecoder cog_decoder(const CogVm *vm, const CogBytecodes *method, uint32_t block);
bool cog_decode(CogDecoder *decoder, CogInstruction *instruction);

/* Gives Seam the instructions of a function. Returns false if there was no room. */
bool cog_list(const CogVm *vm, const CogBytecodes *method, uint32_t block, SeamFunction function);
