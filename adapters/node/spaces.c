#include "spaces.h"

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
