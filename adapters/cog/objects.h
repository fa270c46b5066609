/* Reads the objects of a 64-bit Spur image. What cannot be read is an object of address zero. */
#pragma once

#include "kit/string_buffer.h"
#include "process.h"

enum {
    COG_CONTEXT_CLASS = 36, /* a class index that the VM fixes */
    COG_BEHAVIOR_SLOTS = 3, /* the superclass, the methods and the format */
};

typedef struct CogObject {
    uintptr_t address;
    size_t slots;
    uint32_t class_index;
    uint32_t hash; /* a class's is the class index of its instances */
    uint8_t format;
} CogObject;

/* A CompiledMethod or a CompiledBlock. Its slots are a header, the literals, and then bytecodes. */
typedef struct CogBytecodes {
    CogObject object;
    uintptr_t header;
    uint32_t literal_count;
    uint32_t first; /* these two count bytes from the first slot */
    uint32_t end;
    bool is_sista; /* which of the two sets of bytecodes it has */
    bool has_primitive;
} CogBytecodes;

static inline bool cog_is_integer(uintptr_t value) {
    return value % WORD == 1;
}

static inline intptr_t cog_integer(uintptr_t value) {
    return (intptr_t)value >> 3;
}

/* It follows an object that a scavenge or `become:` has forwarded. */
CogObject cog_object(const CogVm *vm, uintptr_t address);

/* Zero past the object's end. */
uintptr_t cog_slot(const CogVm *vm, CogObject object, size_t index);
CogObject cog_field(const CogVm *vm, CogObject object, size_t index);

/* Returns false if the object is no method or block. */
bool cog_read_bytecodes(const CogVm *vm, uintptr_t address, CogBytecodes *method);

/* Adds a string or symbol as UTF-8. Returns false if it is none. */
bool cog_add_text(StringBuffer *buffer, const CogVm *vm, CogObject text);
