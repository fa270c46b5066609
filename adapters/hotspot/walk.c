#include "walk.h"

#include "blob.h"
#include "interpreted.h"
#include "threads.h"
#include "virtual_threads.h"

/* On the way in or out, a method has its caller's frame pointer, or a short frame. */
static void push_if_built(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t live) {
    const uintptr_t fp = seam_walk_register(walk, host, JVM_RBP);
    if (host + 1 < walk->native_count && fp < walk->native[host + 1].sp &&
        fp + JVM_SLOT_BYTECODE * (intptr_t)JVM_WORD >= walk->native[host].sp) {
        hotspot_push_interpreted(vm, walk, host, fp, live);
    }
}

void hotspot_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    bool are_registers_kept = true; /* C++ keeps them, and Java does not */
    uintptr_t thread = 0;
    uintptr_t continuation = 0;
    for (size_t host = 0; vm->process->is_ready && host < walk->native_count; host++) {
        const uintptr_t pc = walk->native[host].pc;
        const bool is_generated = hotspot_is_generated(vm, pc);
        const bool is_barrier = pc + 1 == vm->process->return_barrier;
        if (is_generated && are_registers_kept && layout_of(vm)->thread.virtual_object.size) {
            thread = hotspot_thread_find(vm, walk, host);
            continuation = hotspot_continuation(vm, thread);
        }
        if (hotspot_range_has(layout_of(vm)->interpreter, pc)) {
            push_if_built(vm, walk, host,
                          are_registers_kept ? seam_walk_register(walk, host, JVM_R13) : 0);
        } else if (is_barrier) {
            hotspot_push_parked(vm, walk, host, continuation);
        }
        /* The frames further out are its carrier's, which have not called it. */
        if (continuation && (is_barrier || (host > 0 && hotspot_is_continuation_entry(vm, pc)))) {
            hotspot_push_thread_name(vm, walk, host, thread);
            seam_walk_end(walk, host);
        }
        are_registers_kept = are_registers_kept && !is_generated;
    }
}
