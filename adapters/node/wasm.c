/* V8 keeps a module's code in containers of libstdc++: a std::map, and a std::vector of the newest.
 */
#include "wasm.h"

#include <ucontext.h>

#include "frames.h"
#include "kit/cache.h"
#include "language.h"
#include "wasm_names.h"

/* Words of the classes of V8 and libstdc++. */
enum {
    CODE_MODULE = 0,
    CODE_START = 1,
    MANAGED_POINTER = 3, /* of a ManagedPtrDestructor, to a std::shared_ptr */
    MAP_ROOT = 2,
    MAP_END = 6,
    NODE_LEFT = 2,
    NODE_RIGHT = 3,
    NODE_KEY = 4,
    NODE_VALUE = 5,
};

enum { MODULE_OBJECT_MANAGED = 24, FOREIGN_ADDRESS = 8, MAP_SIZE_IN_WORDS = 8 };

static uintptr_t word_of(const Vm *vm, uintptr_t object, size_t index) {
    return is_object_address(object) ? read_word(vm->memory, object + index * V8_WORD) : 0;
}

/* Empty unless `module` is a NativeModule. */
static Text bytes_of(const Vm *vm, uintptr_t module) {
    enum { MAGIC = 0x6d736100 };
    const uintptr_t vector = word_of(vm, module, vm->process->build.layout.module_bytes / V8_WORD);
    const Text bytes = {word_of(vm, vector, 0), word_of(vm, vector, 1)};
    return (uint32_t)word_of(vm, bytes.start, 0) == MAGIC ? bytes : (Text){0};
}

/* Releases order an instance's fields differently, and newer ones reach it in two steps. */
static Tagged find_field(const Vm *vm, Tagged object, int type) {
    const size_t words = (uint8_t)node_field(vm, node_field(vm, object, 0), MAP_SIZE_IN_WORDS);
    for (size_t i = 1; i < words; i++) {
        const Tagged field = node_field(vm, object, i * V8_WORD);
        if (node_type(vm, field) == type) {
            return field;
        }
    }
    return 0;
}

static uintptr_t module_of_instance(const Vm *vm, Tagged instance) {
    const V8Build *build = &vm->process->build;
    const Tagged outer =
        build->wasm_instance_type ? find_field(vm, instance, build->wasm_instance_type) : 0;
    const Tagged object = find_field(vm, outer ? outer : instance, build->wasm_module_type);
    const uintptr_t managed =
        node_field(vm, node_field(vm, object, MODULE_OBJECT_MANAGED), FOREIGN_ADDRESS);
    return word_of(vm, word_of(vm, managed, MANAGED_POINTER), 0);
}

static bool open_code(const Vm *vm, uintptr_t object, uintptr_t pc, WasmCode *code) {
    const V8Layout *layout = &vm->process->build.layout;
    code->start = word_of(vm, object, CODE_START);
    if (!code->start || pc - code->start > INT32_MAX ||
        !READ(vm->memory, object + layout->wasm_size, &code->size) ||
        pc - code->start >= code->size) {
        return false;
    }
    code->module = word_of(vm, object, CODE_MODULE);
    return READ(vm->memory, object + layout->wasm_index, &code->index);
}

/* Gives the WasmCode, or zero. Another thread may be changing the containers. */
static uintptr_t search_module(const Vm *vm, uintptr_t module, uintptr_t pc, WasmCode *code) {
    enum { DEEPEST_TREE = 64, MOST_NEW_CODE = 1 << 20 };
    if (!bytes_of(vm, module).length) {
        return 0;
    }
    const uintptr_t map = module + vm->process->build.layout.module_code;
    uintptr_t object = 0;
    uintptr_t node = word_of(vm, map, MAP_ROOT);
    for (int depth = 0; node && depth < DEEPEST_TREE; depth++) {
        const bool is_before = word_of(vm, node, NODE_KEY) <= pc;
        object = is_before ? word_of(vm, node, NODE_VALUE) : object;
        node = word_of(vm, node, is_before ? NODE_RIGHT : NODE_LEFT);
    }
    const uintptr_t newest = word_of(vm, map, MAP_END);
    size_t left = (word_of(vm, map, MAP_END + 1) - newest) / V8_WORD;
    while (!open_code(vm, object, pc, code) || code->module != module) {
        if (left == 0 || left > MOST_NEW_CODE) {
            return 0;
        }
        object = word_of(vm, newest, --left);
    }
    vm->process->last_wasm_module = module;
    return object;
}

/* A function that has no frame of its own yet has its instance in rsi, or is near its caller. */
static uintptr_t search(const Vm *vm, const SeamWalk *walk, size_t frame, WasmCode *code) {
    const SeamNativeFrame *native = &walk->native[frame];
    const ucontext_t *interrupted = frame == 0 ? walk->interrupted : NULL;
    const uintptr_t fp = seam_walk_register(walk, frame, V8_FRAME_POINTER);
    const Tagged instances[] = {node_frame_slot(vm, fp, native->sp, V8_FRAME_CLOSURE),
                                interrupted ? interrupted->uc_mcontext.gregs[REG_RSI] : 0};
    uintptr_t object = search_module(vm, vm->process->last_wasm_module, native->pc, code);
    for (size_t i = 0; !object && i < COUNT(instances); i++) {
        object = search_module(vm, module_of_instance(vm, instances[i]), native->pc, code);
    }
    return object;
}

/* Since V8 13 the stubs that call JavaScript are in no module. Their frames have a mark. */
static bool is_in_import_stub(const Vm *vm, const SeamWalk *walk, size_t frame) {
    const uintptr_t fp = seam_walk_register(walk, frame, V8_FRAME_POINTER);
    return node_frame_slot(vm, fp, walk->native[frame].sp, V8_FRAME_CONTEXT) ==
           (Tagged)vm->process->build.wasm_import_frame << 1;
}

bool node_wasm_find(const Vm *vm, const SeamWalk *walk, size_t frame, WasmCode *code) {
    enum { NEIGHBOURHOOD = 64, HALF = 32 }; /* code is aligned to this */
    const uintptr_t pc = walk->native[frame].pc;
    const uint64_t key = KEY(pc / NEIGHBOURHOOD, NEIGHBOURHOOD);
    const uintptr_t known = (uintptr_t)seam_recall(key + 1) << HALF | seam_recall(key);
    if (!open_code(vm, known, pc, code)) {
        const uintptr_t object = search(vm, walk, frame, code);
        if (object) {
            seam_remember(key, (uint32_t)object);
            seam_remember(key + 1, object >> HALF);
        } else if (is_in_import_stub(vm, walk, frame)) {
            *code =
                (WasmCode){.start = pc - pc % NEIGHBOURHOOD, .size = NEIGHBOURHOOD, .index = -1};
        } else {
            return false;
        }
    }
    CACHED(KEY(code->start, code->size, code->module),
           seam_code_load(&(SeamCodeInfo){.size = sizeof(SeamCodeInfo),
                                          .start = code->start,
                                          .length = code->size,
                                          .name = "(WebAssembly code)",
                                          .tier = "WebAssembly",
                                          .flags = SEAM_CODE_LATE | SEAM_CODE_CACHED}));
    return true;
}

__attribute__((noinline)) static SeamFunction define(const Vm *vm, Text bytes, uint32_t index) {
    StringBuffer name = {0};
    StringBuffer file = {0};
    node_wasm_name_function(vm->memory, bytes, index, &name);
    node_wasm_name_module(vm->memory, bytes, &file);
    return seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                    .name = name.letters,
                                                    .file = file.letters,
                                                    .language = NODE_ADAPTER_NAME,
                                                    .source = SEAM_NO_SOURCE,
                                                    .variant = index});
}

SeamFunction node_wasm_function(const Vm *vm, const WasmCode *code) {
    const Text bytes = code->index < 0 ? (Text){0} : bytes_of(vm, code->module);
    return bytes.length ? CACHED(KEY(bytes.start, bytes.length, code->module, code->index),
                                 define(vm, bytes, code->index))
                        : 0;
}
