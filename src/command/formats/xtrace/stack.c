#include "formats/xtrace/stack.h"

#include "formats/xtrace/command.h"

/* Frames are shared and never change, so a process's whole stack is one number. */
typedef struct FrameKey {
    XtraceFrameId parent;
    uint32_t call_line;
    FunctionId function;
    uint32_t depth; /* as the log gives it */
} FrameKey;

typedef struct Frame {
    StackId caller;
    StackId entry;
    const char *counted; /* the last command that called it */
    uint32_t last_line;
    StackId last_stack; /* of that line */
    uint32_t height;
    bool has_lines;
} Frame;

static const FrameKey *key_of(const XtraceStacks *stacks, XtraceFrameId frame) {
    return interner_key(&stacks->frames, frame);
}

static const Frame *frame_of(const XtraceStacks *stacks, XtraceFrameId frame) {
    return interner_at(&stacks->frames, frame);
}

static StackId push_location(XtraceStacks *stacks, StackId caller, FunctionId function,
                             uint32_t line) {
    const Location location = import_location(stacks->import, function, line);
    return builder_push(&stacks->import->builder, caller, &location);
}

static StackId stack_at(XtraceStacks *stacks, XtraceFrameId id, uint32_t line) {
    Frame *frame = interner_at(&stacks->frames, id);
    if (frame->last_stack && frame->last_line == line) {
        return frame->last_stack;
    }
    const uint32_t key[] = {id, line};
    StackId *stack = interner_put(&stacks->lines, key, sizeof key);
    if (!*stack) {
        *stack = push_location(stacks, frame->caller, key_of(stacks, id)->function,
                               frame->has_lines ? line : 0);
    }
    frame->last_line = line;
    frame->last_stack = *stack;
    return *stack;
}

static XtraceFrameId add_frame(XtraceStacks *stacks, FrameKey key, XtraceKind kind) {
    if (key.parent && frame_of(stacks, key.parent)->height == XTRACE_MAX_DEPTH) {
        stacks->is_cut = true;
        key.call_line = key_of(stacks, key.parent)->call_line;
        key.parent = key_of(stacks, key.parent)->parent;
    }
    const XtraceFrameId id = interner_add(&stacks->frames, &key, sizeof key);
    Frame *frame = interner_at(&stacks->frames, id);
    if (!frame->height) {
        frame->height = key.parent ? frame_of(stacks, key.parent)->height + 1 : 1;
        frame->caller = key.parent ? stack_at(stacks, key.parent, key.call_line) : 0;
        frame->entry = push_location(stacks, frame->caller, key.function, 0);
        /* zsh counts the lines of the string on from the eval's, so they would be others' lines. */
        frame->has_lines = kind != XTRACE_EVAL;
    }
    return id;
}

static XtraceCaller *caller_before(const XtraceStacks *stacks, uint32_t age) {
    return &stacks->process->callers[(stacks->process->latest - age) % XTRACE_CALLER_COUNT];
}

static bool calls(const XtraceCaller *caller, const XtraceName *name) {
    return caller->frame && !caller->has_called && xtrace_name_is_called_by(name, caller->command);
}

/* The innermost open frame of a function. */
static XtraceFrameId find_open(const XtraceStacks *stacks, FunctionId function, uint32_t depth) {
    XtraceFrameId id = caller_before(stacks, 0)->frame;
    while (id && (key_of(stacks, id)->function != function || key_of(stacks, id)->depth != depth)) {
        id = key_of(stacks, id)->parent;
    }
    return id;
}

/* Without depths, no return from a recursive call shows. Such calls share one frame instead. */
static XtraceFrameId fold_recursion(const XtraceStacks *stacks, XtraceFrameId called) {
    const FrameKey *call = key_of(stacks, called);
    for (XtraceFrameId id = call->parent; id; id = key_of(stacks, id)->parent) {
        const FrameKey *outer = key_of(stacks, id);
        if (outer->function == call->function &&
            (id == call->parent || (outer->parent && key_of(stacks, outer->parent)->function ==
                                                         key_of(stacks, call->parent)->function))) {
            return id;
        }
    }
    return called;
}

/* A fork and its parent both enter what `command` called, if the fork writes first. */
static XtraceFrameId enter(XtraceStacks *stacks, FrameKey key, XtraceKind kind, const char *command,
                           XtraceStep *step) {
    const XtraceFrameId id = add_frame(stacks, key, kind);
    Frame *frame = interner_at(&stacks->frames, id);
    step->called = command && frame->counted == command ? 0 : frame->entry;
    frame->counted = command;
    return stacks->has_depth ? id : fold_recursion(stacks, id);
}

static XtraceFrameId enter_from(XtraceStacks *stacks, XtraceCaller *caller, const XtraceName *name,
                                uint32_t depth, XtraceStep *step) {
    caller->has_called = true;
    return enter(stacks, (FrameKey){caller->frame, caller->line, name->function, depth}, name->kind,
                 caller->command.start, step);
}

/* No command has called it: it is a hook, a trap or a start-up file, or names are files alone. */
static XtraceFrameId enter_unasked(XtraceStacks *stacks, const XtraceName *name,
                                   const XtraceRecord *record, XtraceStep *step) {
    const XtraceCaller *last = caller_before(stacks, 0);
    FrameKey key = {last->frame, last->line, name->function, record->depth};
    while (stacks->has_depth && key.parent && key_of(stacks, key.parent)->depth >= key.depth) {
        key.call_line = key_of(stacks, key.parent)->call_line;
        key.parent = key_of(stacks, key.parent)->parent;
    }
    if (last->frame && frame_of(stacks, last->frame)->height == XTRACE_MAX_DEPTH &&
        record->depth < key_of(stacks, last->frame)->depth) {
        return add_frame(stacks, key, name->kind); /* a return to a frame that was cut */
    }
    if (!stacks->has_depth && name->kind == XTRACE_FILE && name->last_frame) {
        stacks->has_hidden_functions = true; /* one of the file's is running */
        return add_frame(stacks, key, name->kind);
    }
    if (!stacks->has_depth && name->kind == XTRACE_FILE && record->level <= 1) {
        key.parent = 0;
    }
    key.call_line = key.parent ? key.call_line : 0;
    return enter(stacks, key, name->kind, NULL, step);
}

/* Whether a command called the frame, and it was running a moment ago. */
static bool was_just_running(const XtraceStacks *stacks, XtraceFrameId frame) {
    bool is_recent = false;
    for (uint32_t age = 0; age < XTRACE_CALLER_COUNT; age++) {
        is_recent = is_recent || caller_before(stacks, age)->frame == frame;
    }
    return is_recent && frame_of(stacks, frame)->counted;
}

/* A frame may have been left only for another process's records. A new call starts at the top. */
static bool resumes(const XtraceStacks *stacks, const XtraceName *name,
                    const XtraceRecord *record) {
    return name->last_frame &&
           (record->line != name->first_line || was_just_running(stacks, name->last_frame)) &&
           name->kind != XTRACE_EVAL && (name->kind == XTRACE_FUNCTION || stacks->has_depth) &&
           key_of(stacks, name->last_frame)->depth == record->depth;
}

static XtraceFrameId find_frame(XtraceStacks *stacks, const XtraceName *name,
                                const XtraceRecord *record, XtraceStep *step) {
    XtraceCaller *last = caller_before(stacks, 0);
    const bool is_level = stacks->has_depth && last->frame &&
                          key_of(stacks, last->frame)->depth == record->depth &&
                          key_of(stacks, last->frame)->function == name->function;
    if (!is_level && calls(last, name)) {
        return enter_from(stacks, last, name, record->depth, step);
    }
    const XtraceFrameId open = find_open(stacks, name->function, record->depth);
    if (open) {
        return open;
    }
    for (uint32_t age = 0; age < XTRACE_CALLER_COUNT; age++) {
        XtraceCaller *caller = caller_before(stacks, age);
        if (calls(caller, name) ||
            (name->kind == XTRACE_FILE && caller->frame && !caller->has_called &&
             record->level <= 1 && xtrace_command_runs(caller->command, name->text))) {
            return enter_from(stacks, caller, name, record->depth, step);
        }
    }
    if (resumes(stacks, name, record)) {
        stacks->has_overlap = true;
        return name->last_frame;
    }
    return enter_unasked(stacks, name, record, step);
}

static XtraceFrameId follow_names(XtraceStacks *stacks, const XtraceRecord *record,
                                  XtraceStep *step) {
    XtraceName *name = xtrace_names_find(&stacks->names, record, caller_before(stacks, 0)->command);
    if (name->as_main) {
        const XtraceName main = {
            .function = name->as_main, .kind = XTRACE_FUNCTION, .text = record->function};
        if (calls(caller_before(stacks, 0), &main) ||
            find_open(stacks, main.function, record->depth)) {
            return find_frame(stacks, &main, record, step);
        }
    }
    name->last_frame = find_frame(stacks, name, record, step);
    return name->last_frame;
}

/* With no names, bash's level still shows where each sourced file starts and ends. */
static XtraceFrameId follow_levels(XtraceStacks *stacks, const XtraceRecord *record,
                                   XtraceStep *step) {
    const XtraceCaller *last = caller_before(stacks, 0);
    const Span none = {0};
    if (!last->frame) {
        return add_frame(stacks, (FrameKey){.function = xtrace_add_file(stacks->import, none)},
                         XTRACE_FILE);
    }
    const Span file = record->level > last->level ? xtrace_command_sources(last->command) : none;
    XtraceFrameId id = last->frame;
    if (span_size(file)) {
        /* It gets no file, since lines in it may be those of functions from elsewhere. */
        const FrameKey key = {id, last->line,
                              xtrace_add_function(stacks->import, xtrace_path_base(file), none),
                              last->level + 1};
        id = add_frame(stacks, key, XTRACE_FILE);
        step->called = frame_of(stacks, id)->entry;
    }
    while (key_of(stacks, id)->depth > record->level) {
        id = key_of(stacks, id)->parent;
    }
    return id;
}

/* A new process is a fork, most likely of the one that wrote last. */
static void switch_process(XtraceStacks *stacks, uint32_t pid) {
    XtraceProcess *process = interner_put(&stacks->processes, &pid, sizeof pid);
    if (stacks->process && !process->callers[process->latest % XTRACE_CALLER_COUNT].frame) {
        *process = *stacks->process;
    }
    stacks->process = process;
    stacks->pid = pid;
}

XtraceStep xtrace_stacks_follow(XtraceStacks *stacks, const XtraceRecord *record) {
    XtraceStep step = {0};
    if (!stacks->process || record->pid != stacks->pid) {
        switch_process(stacks, record->pid);
    }
    const XtraceFrameId frame = stacks->has_names ? follow_names(stacks, record, &step)
                                                  : follow_levels(stacks, record, &step);
    stacks->process->latest++;
    *caller_before(stacks, 0) = (XtraceCaller){
        .command = record->command, .frame = frame, .line = record->line, .level = record->level};
    step.stack = stack_at(stacks, frame, record->line);
    return step;
}

void xtrace_stacks_init(XtraceStacks *stacks, Import *import, const XtraceLayout *layout) {
    *stacks = (XtraceStacks){.import = import,
                             .has_depth = xtrace_layout_has(layout, "d"),
                             .has_names = xtrace_layout_has(layout, "xNnwo"),
                             .names = {.import = import, .all = INTERNER_OF(XtraceName)},
                             .frames = INTERNER_OF(Frame),
                             .lines = INTERNER_OF(StackId),
                             .processes = INTERNER_OF(XtraceProcess)};
}

void xtrace_stacks_free(XtraceStacks *stacks) {
    interner_free(&stacks->names.all);
    interner_free(&stacks->frames);
    interner_free(&stacks->lines);
    interner_free(&stacks->processes);
}
