#include "code.h"

#include "kit/cache.h"

enum {
    CODE_ALIGNMENT = 32,
    STREAM_CODE = 8,
    KIND_MASK = 15,
    KIND_BUILTIN = 2, /* in the heap, a copy of the interpreter's entry */
    KIND_REGEXP = 3,
    LARGEST_CODE = 1 << 20, /* that is searched for its start */
};

static const struct {
    const char *tier;
    const char *code;
} names[] = {
    [V8_IGNITION] = {"Ignition", "(Ignition entry)"},
    [V8_SPARKPLUG] = {"Sparkplug", "(Sparkplug code)"},
    [V8_MAGLEV] = {"Maglev", "(Maglev code)"},
    [V8_TURBOFAN] = {"TurboFan", "(TurboFan code)"},
    [V8_IRREGEXP] = {"Irregexp", "(Irregexp code)"},
};

static bool find_tier(const Vm *vm, int kind, V8Tier *tier) {
    const int above_baseline = kind - vm->process->build.baseline_kind;
    if (above_baseline >= 0 && above_baseline <= V8_TURBOFAN - V8_SPARKPLUG) {
        *tier = V8_SPARKPLUG + above_baseline;
        return true;
    }
    *tier = kind == KIND_REGEXP ? V8_IRREGEXP : V8_IGNITION;
    return kind == KIND_REGEXP || kind == KIND_BUILTIN;
}

/* Whether the instructions of some code start at `start`. */
static bool open_code(const Vm *vm, uintptr_t start, V8Code *code) {
    const V8Layout *layout = &vm->process->build.layout;
    const Tagged stream = start - vm->process->build.stream_header + V8_OBJECT_TAG;
    /* In every release an object follows the map. Garbage seldom has both, and one may fault. */
    if (!node_may_be_object(node_field(vm, stream, STREAM_CODE)) ||
        node_type(vm, stream) != vm->process->build.stream_type) {
        return false;
    }
    code->start = start;
    code->object = layout->code_start ? node_field(vm, stream, STREAM_CODE) : stream;
    code->size = (uint32_t)node_field(vm, code->object, layout->code_size);
    return (!layout->code_start || node_field(vm, code->object, layout->code_start) == start) &&
           find_tier(vm, (int)(node_field(vm, code->object, layout->code_flags) & KIND_MASK),
                     &code->tier);
}

/* A closure does not lead to code that was replaced, or entered in a loop; its header does. */
static bool search_back(const Vm *vm, uintptr_t pc, uintptr_t lowest, V8Code *code) {
    const size_t header = vm->process->build.stream_header;
    for (uintptr_t start = pc - pc % CODE_ALIGNMENT; start - header >= lowest;
         start -= CODE_ALIGNMENT) {
        Tagged map;
        if (!READ(vm->memory, start - header, &map)) {
            return false;
        }
        if (node_may_be_object(map) && open_code(vm, start, code)) {
            return pc - start < code->size;
        }
    }
    return false;
}

static void load(const V8Code *code) {
    const uint64_t key = KEY(code->start, code->object, code->size);
    CACHED(key, seam_code_load(&(SeamCodeInfo){
                    .size = sizeof(SeamCodeInfo),
                    .start = code->start,
                    .length = code->size,
                    .name = names[code->tier].code,
                    .tier = names[code->tier].tier,
                    .flags = SEAM_CODE_LATE | SEAM_CODE_CACHED |
                             (code->tier == V8_IGNITION ? SEAM_CODE_INTERPRETS : 0)}));
}

bool node_code_find(const Vm *vm, uintptr_t pc, uintptr_t range_start, V8Code *code) {
    enum { NEIGHBOURHOOD = 256 }; /* addresses this close share an entry, which is only a hint */
    const uint64_t key = KEY(pc / NEIGHBOURHOOD, NEIGHBOURHOOD);
    const uint32_t hint = seam_recall(key);
    if (!hint || !open_code(vm, range_start + hint, code) || pc - code->start >= code->size) {
        const uintptr_t lowest = pc - range_start > LARGEST_CODE ? pc - LARGEST_CODE : range_start;
        if (!search_back(vm, pc, lowest, code)) {
            return false;
        }
        seam_remember(key, code->start - range_start);
    }
    load(code);
    return true;
}
