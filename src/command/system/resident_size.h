/* How much of a process's memory is in RAM, in bytes. Each figure is zero if it cannot be read. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

typedef struct ResidentHeap {
    int64_t total;
    int64_t of_malloc; /* the part below the break or in an arena, which glibc's malloc keeps */
} ResidentHeap;

/* All that is not a file's. It is cheap to read. */
int64_t resident_anonymous(pid_t pid);

/* That, without stacks and the modules' variables. It takes a few milliseconds a gigabyte. */
ResidentHeap resident_heap(pid_t pid);
