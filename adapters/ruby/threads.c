#include "threads.h"

#include "objects.h"

static bool read_fiber(const Vm *vm, uintptr_t address, Fiber *fiber) {
    enum { MOST_WORDS = 1 << 30 };
    ExecutionContext context;
    if (!is_object_address(address) || !READ(vm->memory, address, &context)) {
        return false;
    }
    const uintptr_t end = context.stack + context.stack_words * sizeof end;
    const size_t frame_size = vm->ruby->layout.frame_size;
    *fiber = (Fiber){address, context, (end - context.frame) / frame_size};
    return context.stack && context.stack_words < MOST_WORDS && context.stack <= context.frame &&
           context.frame <= end && (end - context.frame) % frame_size == 0;
}

/* The variable is not exported. It is the one whose value a thread points back to. */
static void find_context_slot(const Vm *vm, uintptr_t locals) {
    Ruby *ruby = vm->ruby;
    Fiber fiber;
    for (size_t i = 0; i < ruby->thread_locals.size / sizeof locals && !ruby->context_slot; i++) {
        if (read_fiber(vm, read_word(vm->memory, locals + i * sizeof locals), &fiber) &&
            field_of(vm, fiber.context.thread, ruby->layout.thread_context) == fiber.address) {
            ruby->vm = field_of(vm, fiber.context.thread, ruby->layout.thread_vm);
            ruby->context_slot = i + 1;
        }
    }
}

bool ruby_fiber_find_running(const Vm *vm, const SeamWalk *walk, Fiber *fiber) {
    const uintptr_t locals = walk_thread_locals(walk, &vm->ruby->thread_locals);
    if (locals) {
        find_context_slot(vm, locals);
    }
    const size_t slot = vm->ruby->context_slot;
    return locals && slot &&
           read_fiber(vm, read_word(vm->memory, locals + (slot - 1) * sizeof locals), fiber);
}

/*
 * A fiber holds its execution context, then a jump buffer whose size depends on the build, and then
 * two pointers: to the fiber that has resumed it, and to the one that it has resumed.
 */
static uintptr_t resumer_at(const Vm *vm, const Fiber *fiber, size_t distance) {
    const uintptr_t resumer = field_of(vm, fiber->address, distance);
    const size_t context_offset = fiber->address - fiber->context.fiber;
    const uintptr_t resumed = field_of(vm, resumer, context_offset + distance + sizeof resumer);
    return resumed && resumed == fiber->context.fiber ? resumer + context_offset : 0;
}

bool ruby_fiber_go_to_resumer(const Vm *vm, Fiber *fiber) {
    enum { FARTHEST = 32 * sizeof(uintptr_t) };
    const size_t known = vm->ruby->resumer_distance;
    const size_t first = known ? known : vm->ruby->layout.context_size;
    Fiber resumer;
    for (size_t at = first; at <= first + (known ? 0 : FARTHEST); at += sizeof at) {
        if (read_fiber(vm, resumer_at(vm, fiber, at), &resumer) &&
            resumer.context.thread == fiber->context.thread) {
            vm->ruby->resumer_distance = at;
            *fiber = resumer;
            return true;
        }
    }
    return false;
}

bool ruby_fiber_has_stack(const Vm *vm, const SeamWalk *walk, const Fiber *fiber) {
    struct {
        uintptr_t start, end;
        size_t size;
    } stack;
    return walk->native_count > 0 &&
           READ(vm->memory, fiber->address + vm->ruby->layout.context_machine_stack, &stack) &&
           stack.start - walk->native[0].sp < stack.size;
}

/* A link that is in no list points to itself. */
bool ruby_thread_awaits_lock(const Vm *vm, const Fiber *fiber) {
    const size_t link = vm->ruby->layout.thread_ready_link;
    const uintptr_t next = field_of(vm, fiber->context.thread, link);
    return next && next != fiber->context.thread + link;
}

/* No other field near the name is ever a String. */
static Text find_name(const Vm *vm, uintptr_t thread) {
    enum { LEEWAY = 2 * sizeof(uintptr_t) };
    const size_t usual = vm->ruby->layout.thread_name;
    Text name = {0};
    for (size_t at = usual - LEEWAY; at <= usual + LEEWAY && !name.start; at += sizeof at) {
        name = ruby_string_text(vm, field_of(vm, thread, at));
    }
    return name;
}

void ruby_name_thread(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    Fiber fiber;
    char name[256];
    if (ruby_fiber_find_running(vm, walk, &fiber) &&
        text_copy(vm->memory, find_name(vm, fiber.context.thread), name, sizeof name)) {
        seam_thread_name(name);
    }
}
