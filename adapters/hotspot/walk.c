#include "walk.h"

#include "blob.h"
#include "kit/cache.h"
#include "language.h"
#include "lines.h"

/* `live` is the interpreter's own register, which is ahead of the copy in its frame, or zero. */
static void push_interpreted(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t live) {
    const uintptr_t fp = seam_walk_register(walk, host, JVM_RBP);
    JvmMethod method;
    /* On the way in or out, a method has its caller's frame pointer, or a short frame. */
    if (host + 1 == walk->native_count || fp >= walk->native[host + 1].sp ||
        fp + JVM_SLOT_BYTECODE * (intptr_t)JVM_WORD < walk->native[host].sp ||
        !hotspot_method_read(vm, hotspot_word(vm, fp, JVM_SLOT_METHOD), &method)) {
        return;
    }
    const uintptr_t at =
        hotspot_range_has(method.bytecode, live) ? live : hotspot_word(vm, fp, JVM_SLOT_BYTECODE);
    const bool is_native = !hotspot_range_has(method.bytecode, at);
    const uint32_t offset = is_native ? SEAM_NO_OFFSET : at - method.bytecode.start;
    seam_walk_push(walk, host, hotspot_method_function(&method),
                   is_native ? 0 : hotspot_line_at(&method, offset), offset);
}

void hotspot_walk(SeamWalk *walk, void *context) {
    const Vm *vm = &(Vm){walk->memory, context};
    bool are_registers_kept = true; /* C++ keeps them, and Java does not */
    for (size_t host = 0; vm->process->is_ready && host < walk->native_count; host++) {
        const uintptr_t pc = walk->native[host].pc;
        if (hotspot_range_has(layout_of(vm)->interpreter, pc)) {
            push_interpreted(vm, walk, host,
                             are_registers_kept ? seam_walk_register(walk, host, JVM_R13) : 0);
        } else if (pc + 1 == vm->process->return_barrier) {
            seam_walk_push(walk, host, define_title("(parked frames)", HOTSPOT_ADAPTER_NAME), 0,
                           SEAM_NO_OFFSET);
        }
        are_registers_kept = are_registers_kept && !hotspot_is_generated(vm, pc);
    }
}
