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
void description_set_name(SeamFunctionInfo *info, const Name *name);

/* `key` tells the chunk's name from any other that has been at its address. */
void description_set_chunk(SeamFunctionInfo *info, const SeamMemory *memory, Text chunk_name,
                           uint64_t key, char file[PATH_SIZE]);

/* Appends to a list such as "self,amount". If it does not fit, empties it and returns false. */
bool description_add_parameter(char list[PARAMETERS_SIZE], const char *name);

/* Gives a function that is loaded again, in any state, the handle that it had. */
SeamFunction description_define(const SeamFunctionInfo *info, uint64_t key);

/* Gives Seam the instruction at an offset. Returns false if it cannot. */
typedef bool InstructionDefiner(void *context, SeamFunction function, uint32_t offset);

/* Lists a function or, if it is very long, the part around `offset`. It does so once. */
void description_list(SeamFunction function, uint32_t code_size, uint32_t offset,
                      InstructionDefiner *define, void *context);
