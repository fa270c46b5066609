#include "walk.h"

#include "functions.h"
#include "hosts.h"
#include "kit/cache.h"
#include "kit/hosts.h"
#include "kit/modules.h"
#include "objects.h"
#include "ops.h"

typedef struct Walker {
    const Vm *vm;
    SeamWalk *walk;
    size_t host;
    size_t searched; /* the native frames before this one have had their XS subs pushed */
    /* The last frame that was pushed, which recursion repeats. */
    Frame frame;
    SeamFunction function;
    SeamPosition position;
} Walker;

static bool mark_op_function(const Vm *vm, uintptr_t function) {
    for (unsigned type = 0; type < vm->perl->layout.op_count; type++) {
        if (item_at(vm, vm->perl->op_functions, type) == function) {
            mark_function(perl_is_builtin(vm, type) ? 0 : function, SEAM_LAYER_SCRIPT);
            break;
        }
    }
    return true;
}

/*
 * The ops' functions are the body of the interpreter. There are too many to mark at the start of
 * each process, so each is marked at its first sample. From 5.38 the parser is not exported, and is
 * known as the caller of the lexer.
 */
static void mark_functions(const Vm *vm, const SeamWalk *walk, size_t host) {
    const Perl *perl = vm->perl;
    const uintptr_t op = host > 0 ? walk->native[host - 1].function : 0;
    if (op) {
        CACHED(KEY(perl->op_functions, op), mark_op_function(vm, op));
    }
    const size_t parser = host_running(walk, 0, host, perl->lexer) + 1;
    if (parser < host && text_has(perl->module, walk->native[parser].pc)) {
        const uintptr_t function = walk->native[parser].function;
        CACHED(KEY(perl->lexer, function), (mark_function(function, SEAM_LAYER_COMPILER), true));
    }
}

static void push_xs_subs(Walker *walker, size_t end) {
    for (; walker->searched < end; walker->searched++) {
        Code code;
        if (perl_find_xs(walker->vm, walker->walk, walker->searched, &code)) {
            push_function(walker->walk, walker->searched, perl_sub_function(walker->vm, &code));
        }
    }
}

static bool is_same_call(const Frame *one, const Frame *other) {
    return one->kind == FRAME_SUB && other->kind == FRAME_SUB && one->value == other->value &&
           one->site.op == other->site.op && one->site.return_op == other->site.return_op &&
           one->site.statement == other->site.statement && one->site.callee == other->site.callee;
}

static void identify(Walker *walker, const Frame *frame, const Site *caller) {
    const Vm *vm = walker->vm;
    uintptr_t root = 0;
    walker->function = 0;
    if (frame->kind == FRAME_FILE || frame->kind == FRAME_EVAL) {
        walker->function = perl_top_level_function(vm, frame);
    } else if (frame->kind == FRAME_SORT_BLOCK) {
        walker->function = perl_sort_block_function(vm, caller);
        root = caller->op;
    } else if (frame->kind == FRAME_SUB) {
        walker->function = perl_sub_function(vm, &frame->code);
        root = frame->code.root;
    }
    walker->position = perl_locate(vm, walker->function, root, &frame->site);
    walker->frame = *frame;
}

static void push_frame(Walker *walker, const Frame *frame, const Site *caller) {
    push_xs_subs(walker, walker->host);
    if (frame->kind == FRAME_HIDDEN) {
        return;
    }
    const Vm *vm = walker->vm;
    Op op;
    /* While the statement is the compiler's stand-in, no builtin is running. */
    if (READ_OBJECT(vm, frame->site.op, &op) && perl_is_builtin(vm, op_type(&op)) &&
        is_statement_at(vm, frame->site.statement)) {
        push_function(walker->walk, walker->host, perl_builtin_function(vm, &op));
    }
    if (!is_same_call(frame, &walker->frame)) {
        identify(walker, frame, caller);
    }
    seam_walk_push(walker->walk, walker->host, walker->function, walker->position.line,
                   walker->position.offset);
}

/* How many more entries from C the contexts have than the native stack has. It may be negative. */
static int64_t count_surplus(const Vm *vm, const SeamWalk *walk, size_t host, bool has_main) {
    int64_t hosts = 0;
    for (; host < walk->native_count; host = perl_host_after(vm->perl, walk, host)) {
        hosts++;
    }
    if (hosts == 1) {
        return INT64_MAX; /* however many there are, they all go to that host */
    }
    int64_t entries = has_main;
    Frame frame;
    for (FrameCursor cursor = perl_frames_open(vm); perl_frames_next(&cursor, &frame);) {
        entries += frame.is_entry;
    }
    return (entries > 0 ? entries : 1) - hosts;
}

/* Entries and hosts are paired from the outermost, since either can be ahead at the innermost. */
void perl_walk(SeamWalk *walk, void *context) {
    const Perl *perl = context;
    Vm vm = {walk->memory, perl, 0};
    Walker walker = {.vm = &vm, .walk = walk, .host = perl_host_from(perl, walk, 0)};
    if (walker.host == walk->native_count || !perl_find_interpreter(&vm, walk)) {
        return;
    }
    mark_functions(&vm, walk, walker.host);
    const bool has_main = perl_has_main_program(perl, walk);
    int64_t surplus = count_surplus(&vm, walk, walker.host, has_main);
    for (; surplus < 0; surplus++) {
        walker.host = perl_host_after(perl, walk, walker.host);
    }
    FrameCursor cursor = perl_frames_open(&vm);
    Frame frame;
    while (perl_frames_next(&cursor, &frame)) {
        push_frame(&walker, &frame, &cursor.site);
        if (frame.is_entry && surplus-- <= 0) {
            walker.host = perl_host_after(perl, walk, walker.host);
        }
    }
    if (has_main && perl_statement_file(&vm, cursor.site.statement)) {
        push_frame(&walker, &(Frame){.kind = FRAME_FILE, .site = cursor.site}, &cursor.site);
    }
}
