/* Which process started which, and from where. */
#pragma once

#include "capture/capture.h"

typedef struct Execution Execution;

/* One address space: a process from its fork or exec until its end or its next exec. */
struct Execution {
    const RawProcess *process;
    Execution *starter;       /* that forked it, spawned it, or was it before an exec; or NULL */
    Execution *first;         /* of its process, and so `this` unless it came by an exec in place */
    Execution *next;          /* of its process */
    const RawExec *last_exec; /* if that has not failed. A static program gives no next Execution */
    uint32_t name;            /* an id in ProcessTree.names */
    int64_t start;
    unsigned capabilities; /* of its runtimes, which a fork inherits */
    bool is_script;        /* its name is a script's, and not that of its program */
    bool passes_on;        /* like `env`, it only becomes another program, and leaves no frames */
    bool has_children;
    bool has_samples;

    /* assemble/child_stacks.h fills in the rest, and `passes_on` and `has_samples`. */
    ARRAY(RawSample *) stacks;

    WireId origin_id;  /* of the stack that says where its starter was */
    RawStackId origin; /* that stack, or its starter's home */
    RawStackId above;  /* what its command's frame hangs under */
    RawStackId base;   /* what its own frames hang under */
    RawStackId home;   /* where its time goes if that has no stack */
    RawStackId beyond; /* the same, after its last exec */
    RawFrame script;   /* with SEAM_SCRIPT_FRAMES_ONLY, its outermost frame, with no line */

    RawFrame other_script; /* the same, of a script without "#!" that this subshell has become */
};

typedef struct ProcessTree {
    Interner by_process;           /* from a WireId to a Execution */
    ARRAY(Execution *) executions; /* each after its starter */
    Interner names;                /* of programs, without their folders */
} ProcessTree;

/* `command` is what the first process was started by. */
void process_tree_build(ProcessTree *tree, const Capture *capture, const char *command,
                        bool is_script);
void process_tree_free(ProcessTree *tree);

/* The id in `names` of the program at a path. */
uint32_t process_tree_name(ProcessTree *tree, const char *path);

/* NULL if the thread or its process has not been described. */
Execution *process_tree_execution_of(const ProcessTree *tree, const Capture *capture,
                                     WireId thread);

static inline bool execution_is_forked(const Execution *execution) {
    return execution->process->wire.forked_from != 0;
}

static inline bool execution_has(const Execution *execution, SeamCapability capability) {
    return execution->capabilities & capability;
}
