/* What the adapter knows of a process. Only the thread that runs Smalltalk changes it. */
#pragma once

#include "kit/memory.h"
#include "statistics.h"

enum { WORD = 8, COG_KEPT_CALLS = 1 << 14, COG_CODE_GRANULE = 32, COG_CODE_GRANULES = 1 << 19 };

/* The addresses of the VM's variables. */
typedef struct CogVariables {
    uintptr_t frame_pointer; /* these three are saved when Smalltalk calls C */
    uintptr_t stack_pointer;
    uintptr_t instruction_pointer;
    uintptr_t c_stack_pointer; /* C runs below it, and the stack pages are above it */
    uintptr_t new_method;      /* the one that was last looked up */
    uintptr_t primitive;       /* its C function */
    uintptr_t nil;
    uintptr_t special_objects;
    uintptr_t first_trampoline;
    uintptr_t first_method;
    uintptr_t code_end;
    uintptr_t method_entry; /* the offsets at which the maps of compiled code start */
    uintptr_t block_entry;
    uintptr_t return_to_interpreter;
} CogVariables;

typedef struct CogCall {
    SeamFunction function;
    uint32_t offset;
} CogCall;

typedef struct CogTables {
    uint32_t loaded[COG_CODE_GRANULES]; /* for each part of the code zone, what Seam has there */
    CogCall kept[COG_KEPT_CALLS];       /* the stack during a full collection */
    size_t kept_count;
    uintptr_t kept_frame;
} CogTables;

typedef struct CogProcess {
    CogVariables at;
    uintptr_t interpret;
    uintptr_t full_collection;
    uintptr_t marking;
    uintptr_t code_compaction;
    bool has_read_only_objects;
    char version[64];
    bool is_refused;
    uint32_t class_name_slot; /* zero until the image has passed its checks */
    uint32_t trial_walks;
    uint32_t failed_walks;
    CogStatistics statistics;
    CogTables *tables; /* it is not copied from the program */
} CogProcess;

/* The VM as one walk sees it. */
typedef struct CogVm {
    const SeamMemory *memory;
    CogProcess *process;
    uintptr_t nil;
    uintptr_t first_trampoline; /* the code zone has the trampolines, and then the methods */
    uintptr_t first_method;
    uintptr_t code_end;
    uintptr_t c_stack;
} CogVm;

static inline uintptr_t cog_word(const CogVm *vm, uintptr_t address) {
    return read_word(vm->memory, address);
}

static inline bool cog_is_in_code(const CogVm *vm, uintptr_t address) {
    return address >= vm->first_trampoline && address < vm->code_end;
}
