#include "walk.h"

#include "checks.h"
#include "code.h"
#include "innermost.h"
#include "kit/hosts.h"

bool cog_unwind(const SeamWalk *walk, SeamCaller *caller, void *context) {
    CogProcess *process = context;
    const SeamNativeFrame *frame = &walk->native[walk->native_count - 1];
    CogVm vm;
    if (!cog_open(&vm, walk->memory, process)) {
        return false;
    }
    caller->is_outermost = frame->function == process->interpret;
    caller->sp = (frame->sp > vm.c_stack ? frame->sp : vm.c_stack) + WORD;
    caller->return_address = process->interpret + 1;
    return caller->is_outermost || cog_is_in_code(&vm, frame->pc);
}

typedef struct Output {
    SeamWalk *walk;
    size_t host;
    CogTables *keeper; /* if the stack is also to be kept */
} Output;

static void push(const Output *output, CogCall call) {
    CogTables *keeper = output->keeper;
    seam_walk_push(output->walk, output->host, call.function, 0,
                   call.function ? call.offset : SEAM_NO_OFFSET);
    if (keeper && keeper->kept_count < COG_KEPT_CALLS) {
        const bool is_last = keeper->kept_count == COG_KEPT_CALLS - 1;
        keeper->kept[keeper->kept_count++] = is_last ? (CogCall){0} : call;
    }
}

/* Returns whether the stack is whole. */
static bool push_stack(const CogVm *vm, const Output *output) {
    CogInnermost innermost = cog_innermost(vm, output->walk, output->host);
    CogCursor *cursor = &innermost.rest;
    for (size_t i = 0; i < innermost.frameless_count; i++) {
        push(output, innermost.frameless[i]);
    }
    LoopCheck loop = {0};
    for (CogCall call;
         !is_looping(&loop, cursor->frame | cursor->context) && cog_next_call(vm, cursor, &call);) {
        push(output, call);
    }
    if (!cursor->is_whole) {
        push(output, (CogCall){0});
    }
    return cursor->is_whole;
}

/*
 * To compact the heap, a full collection overwrites the first slots of objects, and changes
 * pointers before it moves what they point to. So the stack is read while it marks, and kept.
 */
static void push_in_full_collection(const CogVm *vm, Output output, bool is_marking) {
    CogTables *tables = vm->process->tables;
    const uintptr_t frame = cog_word(vm, vm->process->at.frame_pointer);
    if (is_marking && cog_check_image(vm)) {
        tables->kept_frame = frame;
        tables->kept_count = 0;
        output.keeper = tables;
        push_stack(vm, &output);
    } else if (tables->kept_count > 0 && tables->kept_frame == frame) {
        for (size_t i = 0; i < tables->kept_count; i++) {
            push(&output, tables->kept[i]);
        }
    } else {
        push_unreadable(output.walk, output.host);
    }
}

static bool is_running(const SeamWalk *walk, uintptr_t function) {
    return host_running(walk, 0, walk->native_count, function) < walk->native_count;
}

void cog_walk(SeamWalk *walk, void *context) {
    CogProcess *process = context;
    const Output output = {walk, host_running(walk, 0, walk->native_count, process->interpret),
                           NULL};
    CogVm vm;
    if (output.host == walk->native_count || walk->is_late ||
        !cog_open(&vm, walk->memory, process)) {
        return;
    }
    seam_walk_end(walk, output.host);
    process->tables = process->tables ? process->tables : seam_reserve(sizeof(CogTables));
    if (!process->tables) {
        push_unreadable(walk, output.host);
        return;
    }
    if (output.host > 0 && cog_is_in_code(&vm, walk->native[output.host - 1].pc)) {
        cog_code_load(&vm, walk->native[output.host - 1].pc);
    }
    if (is_running(walk, process->full_collection)) {
        push_in_full_collection(&vm, output, is_running(walk, process->marking));
        return;
    }
    process->tables->kept_count = 0;
    /* Not during a full collection, which counts the free space again from zero. */
    if (walk->weight > 0 && !walk->thread) {
        cog_statistics_report(&process->statistics, walk->memory, false);
    }
    if (is_running(walk, process->code_compaction)) {
        push_unreadable(walk, output.host); /* frames point to where their code will be */
    } else if (cog_check_image(&vm)) {
        cog_check_walk(process, push_stack(&vm, &output));
    }
}
