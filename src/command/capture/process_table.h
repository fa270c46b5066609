/* The recorded processes and their threads. Strings point into the capture's records. */
#pragma once

#include "base/root.h"
#include "capture/code_log.h"
#include "capture/ids.h"
#include "wire/arguments.h"
#include "wire/processes.h"

typedef struct RawThread {
    WireThread wire;  /* zero until it is described */
    const char *name; /* that its runtime has given it, or NULL */
    WireId name_id;   /* as in WireThreadName */
    uint64_t pointer; /* these two are as in WireThreadPointer */
    uint64_t walkers;
    int64_t last_seen; /* the latest time at which it is known to have been alive */
    WireEarlierPeriods earlier;
    bool has_run_unknown_code; /* which has no unwind entry, and so may be generated */
} RawThread;

typedef struct RawProcess {
    WireProcess wire; /* zero until it is described */
    WireWalkerThread walker_thread;
    unsigned capabilities; /* that its runtimes have declared */
    CodeEvents code_events;
    /* If it is sampled from outside, and in a container: its root, and its pid there. */
    Root root;
    pid_t own_pid;
} RawProcess;

typedef struct RawExec {
    WireExec wire;
    const char *directory;
    const char *program;
    bool is_script;
} RawExec;

typedef struct RawRuntime {
    WireRuntime wire;
    const char *name;
    const char *version;
    const char *language;
} RawRuntime;

typedef ARRAY(RawRuntime) RawRuntimes;

typedef struct ProcessTable {
    Interner threads; /* these two are by WireId */
    Interner all;
    Interner by_pid; /* to WireIds */
    RawRuntimes runtimes;
    ARRAY(RawExec) execs;
    Interner programs;  /* from each path that exec was called with to whether it is a script */
    Interner arguments; /* from a process and an exec_time to the stored WireArguments */
    ARRAY(WireRemainder) remainders;
    ARRAY(WireExit) exits;

    WireIds new_threads; /* in the order of their arrival; the wall sampler empties it */
    WireIds threads_in_unknown_code; /* those that jit_files_poll has not seen yet */
} ProcessTable;

void process_table_init(ProcessTable *table);
void process_table_free(ProcessTable *table);

/* The address space that a thread runs in, or NULL. */
RawProcess *process_table_process_of(const ProcessTable *table, WireId thread);

/* The table keeps the pointer. The second gives NULL if there are none. */
void process_table_add_arguments(ProcessTable *table, const WireArguments *arguments);
const WireArguments *process_table_arguments(const ProcessTable *table, WireId process,
                                             int64_t exec_time);
