#include "hosts.h"

#include "kit/hosts.h"
#include "objects.h"

enum { MOST_SPILLS = 64 };

static bool is_loop(const Perl *perl, uintptr_t function) {
    return function && (function == perl->loop || function == perl->debugging_loop);
}

static bool is_main(const Perl *perl, uintptr_t function) {
    return function && (function == perl->perl_run || function == perl->perl_parse);
}

size_t perl_host_from(const Perl *perl, const SeamWalk *walk, size_t from) {
    for (; from < walk->native_count; from++) {
        const uintptr_t function = walk->native[from].function;
        if (is_loop(perl, function) || is_main(perl, function) || function == perl->eval_sv) {
            return from;
        }
    }
    return walk->native_count;
}

/*
 * Whether a loop is a part of the same entry as the next such frame. In a callback, `eval` and
 * `require` start a loop to catch exceptions, and it goes on to run the rest of the callback. One
 * function of Perl's lies between the two loops, and the op's own unless it ended in a jump.
 */
static bool continues(const Perl *perl, const SeamWalk *walk, size_t loop, size_t outer) {
    const SeamNativeFrame *caller = &walk->native[loop + 1];
    if (!is_loop(perl, walk->native[loop].function) || caller->function == perl->call_sv ||
        !text_has(perl->module, caller->pc)) {
        return false;
    }
    const uintptr_t op = walk->native[outer - 1].function;
    return outer - loop <= 2 ||
           (outer - loop == 3 && caller->function != perl->eval_sv &&
            (op == perl->pp_entertry || op == perl->pp_entereval || op == perl->pp_require));
}

size_t perl_host_after(const Perl *perl, const SeamWalk *walk, size_t host) {
    size_t outer = perl_host_from(perl, walk, host + 1);
    while (outer < walk->native_count && continues(perl, walk, host, outer)) {
        host = outer;
        outer = perl_host_from(perl, walk, host + 1);
    }
    return outer;
}

bool perl_has_main_program(const Perl *perl, const SeamWalk *walk) {
    for (size_t i = walk->native_count; i > 0; i--) {
        if (is_main(perl, walk->native[i - 1].function)) {
            return true;
        }
    }
    return false;
}

/* The bottom of an interpreter's stack of values is its own `undef`. */
static bool is_interpreter(const Vm *vm, uintptr_t address) {
    const Variables *offsets = &vm->perl->layout.variables;
    return item_at(vm, word_at(vm, address, offsets->stack_base), 0) ==
           address + offsets->undefined;
}

static bool find_in_frame(Vm *vm, const SeamWalk *walk, size_t frame) {
    for (size_t i = 0; i < host_variable_count(walk, frame, MOST_SPILLS); i++) {
        vm->interpreter = host_variable(walk, frame, i);
        if (is_interpreter(vm, vm->interpreter)) {
            return true;
        }
    }
    return false;
}

/*
 * Each of Perl's functions gets the interpreter as an argument. A thread also enters another's, to
 * clone or destroy it, so the outermost loop decides. A loop is the cheapest frame to search.
 */
bool perl_find_interpreter(Vm *vm, const SeamWalk *walk) {
    const Perl *perl = vm->perl;
    if (!perl->has_threads) {
        return true;
    }
    for (size_t i = walk->native_count; i > 0; i--) {
        if (is_loop(perl, walk->native[i - 1].function) && find_in_frame(vm, walk, i - 1)) {
            return true;
        }
    }
    for (size_t i = 0; (i = perl_host_from(perl, walk, i)) < walk->native_count; i++) {
        if (find_in_frame(vm, walk, i)) {
            return true;
        }
    }
    return false;
}

static bool is_xs_of(const Vm *vm, uintptr_t address, uintptr_t function, Code *code) {
    return perl_code_read(vm, address, code) && code->flags & CODE_IS_XS && code->root == function;
}

/*
 * An XS sub has no context, and one C function often serves many subs. But the op that calls it has
 * just passed it the sub, and still has that in a register or on the stack. A blocked thread's
 * registers may be unknown. The sub is then still where the op has popped it from, past the last
 * argument.
 */
bool perl_find_xs(const Vm *vm, const SeamWalk *walk, size_t frame, Code *code) {
    if (frame == 0 || walk->native[frame].function != vm->perl->pp_entersub) {
        return false;
    }
    const uintptr_t function = walk->native[frame - 1].function;
    for (size_t i = 0; i < host_variable_count(walk, frame, MOST_SPILLS); i++) {
        if (is_xs_of(vm, host_variable(walk, frame, i), function, code)) {
            return true;
        }
    }
    return is_xs_of(vm, perl_sub_in(vm, item_at(vm, VARIABLE(vm, stack_top), 1)), function, code);
}
