/* The table of functions that every Go module has, stripped or not, for its own stack traces. */
#pragma once

#include "kit/memory.h"

#define GO_RELEASES "1.16 and later"

/* What differs between the table's versions. */
typedef struct GoFormat {
    uint32_t magic;
    uint8_t names_word; /* the word of the pcHeader that has the offset of the names */
    uint8_t start_size; /* where a function starts is a whole address, or a 32-bit offset */
    uint8_t flags_at;   /* in FunctionFields */
} GoFormat;

/* One module's pclntab. Its addresses are those of the running process. */
typedef struct GoTable {
    GoFormat format;
    uintptr_t bias;
    uintptr_t names;
    uintptr_t values;    /* runs of numbers that change with the pc */
    uintptr_t functions; /* _funcs, at the offsets that `index` gives */
    uintptr_t index;     /* by pc; its last row only ends the one before */
    size_t index_length;
    uintptr_t lowest_pc;
    uintptr_t highest_pc;
    uintptr_t text; /* what offsets of code count from */
    uint8_t pc_unit;
} GoTable;

/* The flags of a _func. Go 1.16 has none. */
enum {
    GO_IS_OUTERMOST = 1,
    GO_SWITCHES_STACK = 2, /* so the size of its frame does not lead to its caller */
};

typedef struct GoFunction {
    uintptr_t start;
    uintptr_t name;        /* the address of a string */
    uintptr_t frame_sizes; /* the address of its runs, or zero */
    uint8_t flags;
} GoFunction;

/* False if the module has none that Seam can read. */
bool go_table_find(const SeamModule *module, GoTable *table);

bool go_function_at(const SeamMemory *memory, const GoTable *table, uintptr_t pc,
                    GoFunction *function);

/* How far the function has moved the stack pointer when it is at `pc`. Negative if unknown. */
int32_t go_frame_size(const SeamMemory *memory, const GoTable *table, const GoFunction *function,
                      uintptr_t pc);
