/*
 * Reads another process without stopping it. Code and constants come from their files, so that a
 * process that has gone can still be unwound. A page is read once, until the next moment.
 */
#pragma once

#include "arch/arch.h"
#include "remote/address_space.h"

/* A thread's registers at a sample, and its stack from the stack pointer up. */
typedef struct StackCopy {
    Registers registers;
    const char *bytes;
    size_t size;
    const uint64_t *chain; /* its pc, and the return addresses that frame pointers led to */
    size_t chain_length;
} StackCopy;

enum {
    PROCESS_PAGE_SIZE = 4096,
    PROCESS_CACHED_PAGES = 128,
    PROCESS_WORKING_PAGES = 48,
    PROCESS_WORKING_SETS = 64
};

typedef struct ProcessPage {
    uintptr_t address;
    uint64_t moment; /* the one for which it holds */
    bool is_readable;
    bool is_unused; /* it has been read ahead, and nothing has asked for it yet */
    char bytes[PROCESS_PAGE_SIZE];
} ProcessPage;

/* The pages of the process that a thread's last snapshot used, in the order of their first use. */
typedef struct WorkingSet {
    WireId process;
    pid_t tid;
    size_t count;
    uintptr_t addresses[PROCESS_WORKING_PAGES];
} WorkingSet;

typedef struct ProcessMemory {
    SeamMemory shown; /* first, so that its `read` can find the rest */
    AddressSpace *space;
    pid_t tid;
    const StackCopy *copy; /* if it is set, read in place of the stack as it is now */
    uint64_t moment;
    bool is_forbidden;       /* a read was refused */
    bool is_stale;           /* in this moment, variables have had to come from a file */
    WorkingSet *working_set; /* if this moment is a snapshot */
    WorkingSet working_sets[PROCESS_WORKING_SETS];
    ProcessPage pages[PROCESS_CACHED_PAGES];
} ProcessMemory;

/* Starts a moment, with no copy. */
void process_memory_open(ProcessMemory *memory, AddressSpace *space, pid_t tid);

/*
 * Starts another moment for the same thread, and reads its working set in one system call. The
 * thread then has far less time to change one page after another has been read.
 */
void process_memory_snapshot(ProcessMemory *memory);

/* The same memory, but with the stack as a copy has it. */
typedef struct CopiedMemory {
    SeamMemory shown;
    ProcessMemory *memory;
    const StackCopy *copy;
} CopiedMemory;

CopiedMemory process_memory_with_copy(ProcessMemory *memory, const StackCopy *copy);
