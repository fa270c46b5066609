#include "contexts.h"

#include "objects.h"

/* More than Seam keeps of each end of a deep stack. Perl's recursion has no limit. */
enum { KEPT_AT_EACH_END = 1536 };

/* From outside, a stack that has been freed can claim any height, and have no frame in it. */
enum { MOST_CONTEXTS = 1 << 16 };

FrameCursor perl_frames_open(const Vm *vm) {
    return (FrameCursor){.vm = vm,
                         .stack = {.previous = VARIABLE(vm, stack_info), .top = -1},
                         .site = {.statement = VARIABLE(vm, statement), .op = VARIABLE(vm, op)}};
}

static bool next_context(FrameCursor *cursor, Context *context) {
    StackInfo *stack = &cursor->stack;
    while (stack->top < 0) {
        const uintptr_t address = stack->previous;
        if (is_looping(&cursor->loop, address) || !READ_OBJECT(cursor->vm, address, stack)) {
            return false;
        }
    }
    if (cursor->count >= KEPT_AT_EACH_END && stack->top > KEPT_AT_EACH_END) {
        stack->top = KEPT_AT_EACH_END;
    }
    const size_t size = cursor->vm->perl->layout.context_size;
    const SeamMemory *memory = cursor->vm->memory;
    return cursor->contexts_read++ < MOST_CONTEXTS &&
           memory->read(memory, stack->contexts + (size_t)stack->top-- * size, context, size);
}

static uintptr_t field_of(const Context *context, size_t offset) {
    return context->words[offset / sizeof *context->words];
}

/*
 * C that calls Perl puts the running op on the save stack. For one call it does so just before it
 * makes the context, and for a series of calls just after.
 */
static bool find_saved_op(const Vm *vm, const Context *context, bool is_series, uintptr_t *op) {
    struct {
        uintptr_t op;
        uintptr_t tag;
    } saved;
    const int64_t index = (int64_t)context->save_index - (is_series ? 0 : 2);
    const bool is_there = index >= 0 &&
                          READ(vm->memory, VARIABLE(vm, save_stack) + index * sizeof *op, &saved) &&
                          saved.tag == vm->perl->layout.saved_op;
    *op = is_there ? saved.op : 0;
    return is_there;
}

/* Sets the caller's site, and returns whether C has made the call. */
static bool find_caller(const Vm *vm, const Context *context, unsigned call_type, Site *caller) {
    *caller = (Site){.statement = context->statement};
    /* The last call in a sort block has no op to return to either. */
    if (!context->return_op && find_saved_op(vm, context, false, &caller->op)) {
        return true;
    }
    caller->call_type = call_type;
    caller->return_op = context->return_op;
    return false;
}

/* Returns false between two calls of the series, when the C that makes them is running. */
static bool leave_series(FrameCursor *cursor, const Context *context, Frame *frame) {
    Site *caller = &cursor->site;
    *caller = (Site){.statement = context->statement};
    find_saved_op(cursor->vm, context, true, &caller->op);
    frame->is_entry = true;
    return frame->site.call_type || (frame->site.op && frame->site.op != caller->op);
}

static bool is_begin_block(const Vm *vm, const Code *code) {
    char name[sizeof "BEGIN" + 2];
    perl_key_copy(vm, perl_code_name(vm, code).key, name, sizeof name);
    return strcmp(name, "BEGIN") == 0;
}

/* The op that makes a call goes on for a while after it has pushed the callee's context. */
static bool is_starting(const Vm *vm, const Context *context, const Site *site) {
    Op op;
    return site->statement == context->statement && READ_OBJECT(vm, site->op, &op) &&
           op.next == context->return_op && op_type(&op) == vm->perl->layout.op_entersub;
}

static bool leave_sub(FrameCursor *cursor, const Context *context, Frame *frame) {
    const Vm *vm = cursor->vm;
    const Layout *layout = &vm->perl->layout;
    const bool is_sub = (context->type & CONTEXT_TYPE) == CONTEXT_SUB;
    Site *caller = &cursor->site;
    Code *code = &frame->code;
    frame->value = field_of(context, layout->context_code);
    if (!perl_code_read(vm, frame->value, code)) {
        /* The innermost context has no sub for a moment, as it is pushed or popped. */
        caller->statement = context->statement;
        frame->kind = FRAME_UNREADABLE;
        return cursor->count > 0 && frame->value;
    }
    frame->kind = FRAME_SUB;
    if (is_sub && context->type & SUB_IS_MULTICALL) {
        return leave_series(cursor, context, frame) && !(code->flags & CODE_IS_XS);
    }
    if (cursor->count == 0 && context->return_op && is_starting(vm, context, caller)) {
        return false;
    }
    frame->is_entry =
        find_caller(vm, context, is_sub ? layout->op_entersub : layout->op_enterwrite, caller);
    caller->callee = frame->value;
    caller->callee_name = code->name;
    caller->pad = field_of(context, layout->context_pad);
    /* The compiler's stand-in for a statement has moved on to any file that the block loads. */
    if (frame->is_entry && !is_statement_at(vm, caller->statement) && is_begin_block(vm, code)) {
        *caller = (Site){.statement = frame->site.statement};
    }
    return true;
}

/*
 * As a file or an eval starts and ends, the statement is the caller's. After a BEGIN block it is
 * one that is being freed, and then none. Each would give the frame a wrong file.
 */
static bool has_own_statement(const FrameCursor *cursor, const Context *context, const Site *site) {
    if (!is_statement_at(cursor->vm, site->statement)) {
        return site->block || perl_statement_file(cursor->vm, site->statement);
    }
    /* With no op, the innermost file is still being compiled. */
    const bool is_compiling = cursor->count == 0 && !site->op && !site->call_type;
    return site->statement != context->statement && !is_compiling;
}

static bool leave_eval(FrameCursor *cursor, const Context *context, Frame *frame) {
    const Vm *vm = cursor->vm;
    const Layout *layout = &vm->perl->layout;
    const uintptr_t module = field_of(context, layout->context_module);
    const bool is_string = context->type & EVAL_IS_STRING && !module;
    frame->kind = is_string ? FRAME_EVAL : FRAME_FILE;
    frame->value = is_string ? field_of(context, layout->context_text) : module;
    frame->is_entry = find_caller(vm, context, context->details >> EVAL_OP_SHIFT, &cursor->site);
    if (!has_own_statement(cursor, context, &frame->site)) {
        frame->kind = FRAME_HIDDEN;
    }
    return true;
}

/* Returns whether the context is a frame. */
static bool leave_context(FrameCursor *cursor, const Context *context, Frame *frame) {
    const unsigned type = context->type & CONTEXT_TYPE;
    *frame = (Frame){.site = cursor->site};
    if (type == CONTEXT_DEFER || (type == CONTEXT_SUB && context->type & SUB_IS_PATTERN_BLOCK)) {
        frame->kind = FRAME_HIDDEN;
        frame->is_entry = true;
        return true;
    }
    if (type == CONTEXT_SUB || type == CONTEXT_FORMAT) {
        return leave_sub(cursor, context, frame);
    }
    /* A `for` starts out with this type too, but never as the first context of a nested stack. */
    if (type == CONTEXT_SORT && cursor->stack.top < 0 && cursor->stack.previous) {
        frame->kind = FRAME_SORT_BLOCK;
        return leave_series(cursor, context, frame);
    }
    if (type == CONTEXT_EVAL && !(context->type & EVAL_IS_BLOCK)) {
        /* A context that is being pushed has whatever its memory held, for as long as a fault. */
        const uintptr_t file = perl_statement_file(cursor->vm, context->statement);
        return (cursor->contexts_read > 1 || READ(cursor->vm->memory, file, &(char){0})) &&
               leave_eval(cursor, context, frame);
    }
    if (type != CONTEXT_SUBSTITUTION && !cursor->site.block &&
        is_statement_at(cursor->vm, context->statement)) {
        cursor->site.block = context->statement;
    }
    return false;
}

bool perl_frames_next(FrameCursor *cursor, Frame *frame) {
    Context context;
    while (next_context(cursor, &context)) {
        if (leave_context(cursor, &context, frame)) {
            cursor->count++;
            return true;
        }
    }
    return false;
}
