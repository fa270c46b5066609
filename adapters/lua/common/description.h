/* Fills in and defines a SeamFunctionInfo, by the conventions that every Lua has. */
#pragma once

#include "kit/memory.h"

enum { NAME_SIZE = 96, PARAMETERS_SIZE = 2 * NAME_SIZE, PATH_SIZE = 2048 };

typedef struct Name {
    char prefix[NAME_SIZE];
    char name[NAME_SIZE]; /* empty if none was found */
    bool is_method;
} Name;

/* Set the parameters first: a function whose first is `self` is a method. */
void lua_description_set_name(SeamFunctionInfo *info, const Name *name);

typedef struct ChunkName {
    Text text;
    uint64_t key;          /* tells it from any other that has been at its address */
    uintptr_t known_texts; /* a table of ChunkText, or zero */
} ChunkName;

void lua_description_set_chunk(SeamFunctionInfo *info, const SeamMemory *memory, ChunkName name,
                               char file[PATH_SIZE]);

/* Appends to a list such as "self,amount". If it does not fit, empties it and returns false. */
bool lua_description_add_parameter(char list[PARAMETERS_SIZE], const char *name);

/* Defines the instruction at an offset. Returns false if it cannot. */
typedef bool InstructionDefiner(void *context, SeamFunction function, uint32_t offset);

/* As list_once, for bytecode whose instructions are all of one size. */
void lua_description_list(SeamFunction function, uint32_t code_size, uint32_t offset,
                          InstructionDefiner *define, void *context);
