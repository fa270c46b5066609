/* The fields are those of V8's js-generator.tq, js-promise.tq and promise.tq. */
#include "awaits.h"

#include "functions.h"
#include "positions.h"

enum {
    CALL_CLOSURE = 24,
    CALL_BYTECODE_OFFSET = 48, /* while it is suspended */
    CALL_PROMISE = 80,         /* an async generator has its oldest request here */
    REQUEST_PROMISE = 32,
    PROMISE_REACTIONS = 24,
    CAPABILITY_PROMISE = 8,
    SHARED_DATA = 8,
    /* A context's extension, or else its first variable. */
    CONTEXT_FIRST = 32,
};

/* Releases order these objects' fields differently, so each field is known by its type. */
enum { FIRST_PROMISE_FIELD = 4, MOST_REACTION_FIELDS = 5, MOST_CONTEXT_FIELDS = 3 };

/* How many promises may lie between two calls, as after `then` or in Promise.all. */
enum { MOST_PROMISES = 16 };

static Tagged as_call(const Vm *vm, Tagged object) {
    const V8Build *build = &vm->process->build;
    const int type = node_type(vm, object);
    return type == build->async_function_type || type == build->async_generator_type ? object : 0;
}

Tagged node_await_resumed(const Vm *vm, Tagged handler) {
    return as_call(vm, node_field(vm, node_closure_context(vm, handler), CONTEXT_FIRST));
}

static Tagged as_promise(const Vm *vm, Tagged object) {
    const int type = node_type(vm, object);
    return type == vm->process->build.promise_type      ? object
           : type == vm->process->build.capability_type ? node_field(vm, object, CAPABILITY_PROMISE)
                                                        : 0;
}

/* The call that one of V8's own handlers resumes, or the promise that it resolves. */
static Tagged find_handlers_target(const Vm *vm, Tagged handler) {
    V8Script script;
    if (node_type(vm, handler) != vm->process->build.function_type ||
        node_function_script(vm, node_closure_shared(vm, handler), &script)) {
        return 0;
    }
    const Tagged context = node_closure_context(vm, handler);
    Tagged target = node_await_resumed(vm, handler);
    for (size_t i = 0; !target && i < MOST_CONTEXT_FIELDS && i + 2 < node_length(vm, context);
         i++) {
        target = as_promise(vm, node_field(vm, context, CONTEXT_FIRST + i * V8_WORD));
    }
    return target;
}

/* A reaction has its handlers, and after them the promise that `then` has returned. */
static Tagged find_reactions_target(const Vm *vm, Tagged reaction) {
    Tagged target = 0;
    for (size_t i = 1; !target && i <= MOST_REACTION_FIELDS; i++) {
        const Tagged field = node_field(vm, reaction, i * V8_WORD);
        if (node_type(vm, field) == vm->process->build.reaction_type) {
            return 0; /* the promise has several, and so no one caller */
        }
        target = i >= FIRST_PROMISE_FIELD ? as_promise(vm, field) : 0;
        target = target ? target : find_handlers_target(vm, field);
    }
    return target;
}

Tagged node_await_caller(const Vm *vm, Tagged call) {
    const V8Build *build = &vm->process->build;
    Tagged next = node_field(vm, call, CALL_PROMISE);
    if (node_type(vm, call) == build->async_generator_type) {
        next = node_field(vm, next, REQUEST_PROMISE);
    }
    for (size_t i = 0; i < MOST_PROMISES && node_type(vm, next) == build->promise_type; i++) {
        const Tagged reaction = node_field(vm, next, PROMISE_REACTIONS);
        next = node_type(vm, reaction) == build->reaction_type ? find_reactions_target(vm, reaction)
                                                               : 0;
    }
    return as_call(vm, next);
}

V8Activation node_await_place(const Vm *vm, Tagged call) {
    const V8Build *build = &vm->process->build;
    const Tagged shared = node_closure_shared(vm, node_field(vm, call, CALL_CLOSURE));
    Tagged bytecode = node_field(vm, shared, SHARED_DATA);
    if (node_type(vm, bytecode) != build->bytecode_type) { /* it is Sparkplug's code */
        bytecode = node_field(vm, bytecode, build->layout.code_deoptimization);
    }
    bytecode = node_type(vm, bytecode) == build->bytecode_type ? bytecode : 0;
    const Tagged saved = node_field(vm, call, CALL_BYTECODE_OFFSET);
    const uint32_t offset = node_integer(saved) - (build->bytecode_header - V8_OBJECT_TAG);
    return (V8Activation){.shared = shared,
                          .bytecode = bytecode,
                          .offset = node_is_integer(saved) && offset < node_length(vm, bytecode)
                                        ? (int32_t)offset
                                        : V8_ENTRY_OFFSET};
}
