/* Follows the shell's stack from record to record. A log has no entries or exits, only places. */
#pragma once

#include "formats/xtrace/names.h"

/* Each record may search the stack, so this bounds the time. Deeper frames count as the last. */
enum { XTRACE_MAX_DEPTH = 1000 };

typedef uint32_t XtraceFrameId;

/* A command that may turn out to be a call. */
typedef struct XtraceCaller {
    Span command;
    XtraceFrameId frame;
    uint32_t line;
    uint32_t level;
    bool has_called;
} XtraceCaller;

/* The parts of a pipeline all start before any has shown what it called. */
enum { XTRACE_CALLER_COUNT = 4 };

typedef struct XtraceProcess {
    XtraceCaller callers[XTRACE_CALLER_COUNT]; /* a ring */
    uint32_t latest;
} XtraceProcess;

typedef struct XtraceStacks {
    Import *import;
    bool has_depth;
    bool has_names;
    XtraceNames names;
    Interner frames;    /* numbered by XtraceFrameId */
    Interner lines;     /* by frame and line, to a StackId */
    Interner processes; /* by pid */
    XtraceProcess *process;
    uint32_t pid;
    /* What the log has turned out to hold. */
    bool has_hidden_functions;
    bool has_overlap;
    bool is_cut;
} XtraceStacks;

typedef struct XtraceStep {
    StackId stack;  /* the record's own, which ends with its line */
    StackId called; /* if the record is the first of a call, that call's stack */
} XtraceStep;

void xtrace_stacks_init(XtraceStacks *stacks, Import *import, const XtraceLayout *layout);
XtraceStep xtrace_stacks_follow(XtraceStacks *stacks, const XtraceRecord *record);
void xtrace_stacks_free(XtraceStacks *stacks);
