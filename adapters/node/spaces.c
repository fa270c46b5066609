#include "spaces.h"

#include "code.h"
#include "kit/cache.h"

void node_spaces_set_builtins(V8Process *process, V8Range builtins) {
    process->builtins = builtins;
    seam_code_mark(process->builtins.start, process->builtins.start + process->builtins.length,
                   SEAM_LAYER_RUNTIME);
}

void node_spaces_mark_interpreter(V8Process *process, uintptr_t first) {
    seam_code_mark(first, process->builtins.start + process->builtins.length, SEAM_LAYER_SCRIPT);
}

/* V8 does not say when an isolate ends, but it gives its range to a later one. */
static void forget_overlapping(V8Process *process, V8Range code) {
    for (V8Space *space = process->spaces; space < process->spaces + process->space_count;
         space++) {
        size_t length = space->length;
        if (length && space->start < code.start + code.length &&
            code.start < space->start + length &&
            atomic_compare_exchange_strong(&space->length, &length, 0)) {
            space->is_taken = false;
        }
    }
}

bool node_spaces_add(V8Process *process, V8Range code, uintptr_t builtins) {
    forget_overlapping(process, code);
    for (size_t i = 0; i < V8_MAX_SPACES; i++) {
        if (!atomic_exchange(&process->spaces[i].is_taken, true)) {
            process->spaces[i].start = code.start;
            process->spaces[i].builtins = builtins;
            process->spaces[i].length = code.length;
            size_t count = process->space_count;
            while (count <= i &&
                   !atomic_compare_exchange_weak(&process->space_count, &count, i + 1)) {
            }
            return true;
        }
    }
    return false;
}

V8Place node_spaces_find(V8Process *process, uintptr_t pc) {
    if (pc - process->builtins.start < process->builtins.length) {
        return (V8Place){.kind = V8_BUILTIN, .original = pc};
    }
    for (const V8Space *space = process->spaces; space < process->spaces + process->space_count;
         space++) {
        if (pc - space->start < space->length) {
            const uintptr_t offset = pc - space->builtins;
            return offset < process->builtins.length
                       ? (V8Place){.kind = V8_BUILTIN, .original = process->builtins.start + offset}
                       : (V8Place){.kind = V8_GENERATED, .range_start = space->start};
        }
    }
    return (V8Place){.kind = V8_ELSEWHERE};
}

bool node_spaces_is_copy(const Vm *vm, uintptr_t address) {
    uint8_t copy[256];
    uint8_t original[sizeof copy];
    return READ(vm->memory, address, &copy) &&
           READ(vm->memory, vm->process->builtins.start, &original) &&
           memcmp(copy, original, sizeof copy) == 0;
}

/* A copy of the builtins starts at a page of the heap. Other code is found a page at a time. */
static bool add_space_of(const Vm *vm, uintptr_t pc) {
    enum { LARGEST_CODE = 4 * V8_HEAP_PAGE };
    const size_t length = vm->process->builtins.length;
    const uintptr_t page = pc - pc % V8_HEAP_PAGE;
    for (uintptr_t start = page; pc - start < length; start -= V8_HEAP_PAGE) {
        if (node_spaces_is_copy(vm, start)) {
            return node_spaces_add(vm->process, (V8Range){start, length}, start);
        }
    }
    V8Code code;
    if (!node_code_find(vm, pc, page - LARGEST_CODE, &code)) {
        return false;
    }
    const uintptr_t first = code.start - code.start % V8_HEAP_PAGE;
    const size_t pages = (code.start + code.size - 1 - first) / V8_HEAP_PAGE + 1;
    return node_spaces_add(vm->process, (V8Range){first, pages * V8_HEAP_PAGE}, 0);
}

V8Place node_spaces_discover(const Vm *vm, uintptr_t pc) {
    enum { NEIGHBOURHOOD = 64 };
    V8Process *process = vm->process;
    const uintptr_t *variables = process->builtins_variables;
    if (variables[0] && !process->builtins.length) {
        node_spaces_set_builtins(process, (V8Range){read_word(vm->memory, variables[0]),
                                                    (uint32_t)read_word(vm->memory, variables[1])});
    }
    const V8Place place = node_spaces_find(process, pc);
    const uint64_t failure = KEY(pc / NEIGHBOURHOOD, variables[0]);
    if (place.kind != V8_ELSEWHERE || !variables[0] || seam_recall(failure)) {
        return place;
    }
    if (!add_space_of(vm, pc)) {
        seam_remember(failure, true);
    }
    return node_spaces_find(process, pc);
}
