/* What looking at every thread from outside has shown, at each tick of the wall clock. */
#pragma once

#include "base/array.h"
#include "wire/wire.h"

/* What a thread is blocked on, as far as that may be a child process. */
typedef enum WaitKind {
    WAIT_OTHER,
    WAIT_CHILD,   /* its end, or a signal that says so */
    WAIT_PIPE,    /* one pipe */
    WAIT_SEVERAL, /* descriptors of any kind */
    WAIT_JOBS /* descriptors or a signal, with no time limit, which is how make and ninja wait */
} WaitKind;

enum { NO_SYSCALL = -1 };

/* One unbroken stay in the kernel, from the first tick that saw it to the last. */
typedef struct Wait {
    WireId thread;
    WireId stack; /* which may never have come */
    int64_t first;
    int64_t last;
    uint64_t sp;
    uint64_t pc;
    int32_t syscall;
    int32_t child; /* the pid that it waits for, if it names one */
    WaitKind kind;
    bool is_stopped; /* by a signal or a debugger; the rest is of the call that this interrupted */
} Wait;

typedef struct Waits {
    ARRAY(int64_t) ticks;
    ARRAY(Wait) all;          /* by their first tick */
    ARRAY(WireId) background; /* the first threads of what looked like a shell's background jobs */
    int64_t starved_time;     /* the long stretches in which Seam waited for a processor */
} Waits;

/* NULL for a number that this build does not know. */
const char *syscall_name(int32_t number);
