/* Which process started which, and from where. */
#pragma once

#include "capture/capture.h"

typedef struct Run Run;

/* One address space: a process from its fork or exec until its end or its next exec. */
struct Run {
    const RawProcess *process;
    Run *starter;             /* that forked it, spawned it, or was it before an exec; or NULL */
    Run *first;               /* of its process, and so `this` unless it came by an exec in place */
    Run *next;                /* of its process */
    const RawExec *last_exec; /* if that has not failed. A static program gives no next Run */
    uint32_t name;            /* an id in Capture.strings */
    int64_t start;
    bool is_shell;
    bool is_script; /* its name is a script's, and not that of its program */
    bool passes_on; /* like `env`, it only becomes another program, and leaves no frames */
    bool has_children;
    bool has_samples;
    ARRAY(RawSample *) stacks;

    WireId origin_id;  /* of the stack that says where its starter was */
    RawStackId origin; /* that stack, or its starter's home */
    RawStackId above;  /* what its command's frame hangs under */
    RawStackId base;   /* what its own frames hang under */
    RawStackId home;   /* where its time goes if that has no stack */
    RawStackId beyond; /* the same, after its last exec */
    RawFrame script;   /* a shell's outermost script frame, with no line; or blank */

    RawFrame other_script; /* the same, of a script without "#!" that this subshell has become */
};

typedef struct Family {
    Interner by_process; /* from a WireId to a Run */
    ARRAY(Run *) runs;   /* each after its starter */
} Family;

/* `command` is what the first process was started by. */
void family_build(Family *family, Capture *capture, const char *command);
void family_free(Family *family);

/* NULL if the thread or its process has not been described. */
Run *family_run_of(const Family *family, const Capture *capture, WireId thread);

static inline bool run_is_forked(const Run *run) {
    return run->process->wire.forked_from != 0;
}
