#include "interpreted.h"

#include "lines.h"

bool hotspot_push_interpreted(const Vm *vm, SeamWalk *walk, size_t host, uintptr_t fp,
                              uintptr_t live) {
    JvmMethod method;
    if (!hotspot_method_read(vm, hotspot_word(vm, fp, JVM_SLOT_METHOD), &method)) {
        return false;
    }
    const uintptr_t at =
        hotspot_range_has(method.bytecode, live) ? live : hotspot_word(vm, fp, JVM_SLOT_BYTECODE);
    const bool is_native = !hotspot_range_has(method.bytecode, at);
    const uint32_t offset = is_native ? SEAM_NO_OFFSET : at - method.bytecode.start;
    seam_walk_push(walk, host, hotspot_method_function(&method),
                   is_native ? 0 : hotspot_line_at(&method, offset), offset);
    return true;
}
