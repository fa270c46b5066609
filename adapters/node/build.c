#include "build.h"

#include "kit/modules.h"

/* What some release does not publish. v8.offsets checks each value where a release does. */
static const V8Layout layouts[] = {
    {.major = 10,
     .minor = 2, /* Node.js 18 */
     .bytecode_positions = 32,
     .code_deoptimization = 16,
     .code_positions = 24,
     .code_flags = 48,
     .code_size = 40,
     .literals_index = 2,
     .shared_index = 6,
     .inlinings_index = 7,
     .bytecode_count = 198,
     .module_bytes = 312,
     .module_code = 416,
     .wasm_size = 32,
     .wasm_index = 48,
     .sampling_profiler = 104},
    {.major = 11,
     .minor = 3, /* Node.js 20 */
     .bytecode_positions = 32,
     .code_deoptimization = 16,
     .code_positions = 24,
     .code_start = 40,
     .code_flags = 48,
     .code_size = 56,
     .literals_index = 2,
     .shared_index = 6,
     .inlinings_index = 7,
     .bytecode_count = 198,
     .module_bytes = 200,
     .module_code = 304,
     .wasm_size = 24,
     .wasm_index = 44,
     .sampling_profiler = 104},
    {.major = 12,
     .minor = 4, /* Node.js 22 */
     .bytecode_positions = 24,
     .code_deoptimization = 8,
     .code_positions = 16,
     .code_start = 40,
     .code_flags = 48,
     .code_size = 52,
     .literals_index = 2,
     .shared_index = 6,
     .inlinings_index = 7,
     .bytecode_count = 203,
     .module_bytes = 200,
     .module_code = 392,
     .wasm_size = 24,
     .wasm_index = 44,
     .sampling_profiler = 104},
    {.major = 13,
     .minor = 6, /* Node.js 24 */
     .scope_positions = 32,
     .bytecode_positions = 24,
     .code_deoptimization = 8,
     .code_positions = 16,
     .code_start = 40,
     .code_flags = 52,
     .code_size = 56,
     .literals_index = 3,
     .shared_index = 7,
     .inlinings_index = 8,
     .exits_index = 12,
     .bytecode_count = 208,
     .plain_sizes = "111112345562121111124442222322211123334242244424443443533444545333333333"
                    "333333333333333222211222245545653455564455333333333122211541241434233331"
                    "1142222222222422222222222244235211112112454412211111111111111111",
     .scalable_operands = "000001234231010000013331111211100002223131133313331332422333333222222222"
                          "222222222222222111100111134434542344232244222222222011100220120222122220"
                          "0031111111111311111111111133124100001001343301100000000000000000",
     .module_bytes = 240,
     .module_code = 312,
     .wasm_size = 32,
     .wasm_index = 56,
     .sampling_profiler = 72},
    {.major = 14,
     .minor = 1, /* Node.js 25 */
     .scope_positions = 32,
     .bytecode_positions = 24,
     .code_deoptimization = 8,
     .code_positions = 16,
     .code_start = 40,
     .code_flags = 52,
     .code_size = 56,
     .literals_index = 3,
     .shared_index = 7,
     .inlinings_index = 8,
     .exits_index = 12,
     .bytecode_count = 212,
     .plain_sizes = "111112345562121111124442222322211123334242244424443443533444545233333333"
                    "333343333333333332222112222455456534555644553333333331222115412414342333"
                    "33111422222222224222222222222442352411112112454412211111111111111111",
     .scalable_operands = "000001234231010000013331111211100002223131133313331332422333333122222222"
                          "222222222222222221111001111344345423442322442222222220111002201202221222"
                          "22000311111111113111111111111331241300001001343301100000000000000000",
     .module_bytes = 240,
     .module_code = 312,
     .wasm_size = 32,
     .wasm_index = 56,
     .sampling_profiler = 72},
    {.major = 14,
     .minor = 6, /* Node.js 26 */
     .scope_positions = 32,
     .bytecode_positions = 24,
     .code_deoptimization = 8,
     .code_positions = 16,
     .code_start = 40,
     .code_flags = 52,
     .code_size = 56,
     .literals_index = 3,
     .shared_index = 7,
     .inlinings_index = 8,
     .exits_index = 12,
     .bytecode_count = 212,
     .plain_sizes = "111112345562121111124442222322211123334242244424443443533444545333333333"
                    "333343333333333332222112222455456534555644553444444331222115412414342333"
                    "33111422222222224222222222222442352511112112454412211111111111111111",
     .scalable_operands = "000001234231010000013331111211100002223131133313331332422333333222222222"
                          "222222222222222221111001111344345423442322442111111220111002201202221222"
                          "22000311111111113111111111111331241400001001343301000000000000000000",
     .module_bytes = 232,
     .module_code = 304,
     .wasm_size = 32,
     .wasm_index = 56,
     .sampling_profiler = 72},
};

static bool read_constant(const SeamModule *module, const char *name, int *value) {
    const uintptr_t symbol = module_address(module, name);
    return symbol && READ(module_memory(module), symbol, value);
}

static const V8Layout *layout_of(int major, int minor) {
    for (size_t i = 0; i < COUNT(layouts); i++) {
        if (layouts[i].major == major && layouts[i].minor == minor) {
            return &layouts[i];
        }
    }
    return NULL;
}

#define VERSION "_ZN2v88internal7Version6"

static bool choose_layout(V8Build *build, const SeamModule *module) {
    int major = 0;
    int minor = 0;
    int tagged_size = 0; /* it is 4 with compressed pointers, as in Electron */
    read_constant(module, VERSION "major_E", &major);
    read_constant(module, VERSION "minor_E", &minor);
    read_constant(module, "v8dbg_TaggedSize", &tagged_size);
    const V8Layout *layout = layout_of(major, minor);
    if (layout) {
        build->layout = *layout;
    }
    return layout && tagged_size == sizeof(uintptr_t);
}

#define SHARED_FIELD(name) "v8dbg_class_SharedFunctionInfo__" name

static bool read_constants(V8Build *build, const SeamModule *module) {
    enum { MOST_NAMES = 3 };
    int first_variable = 0;
    const struct {
        int *value;
        const char *names[MOST_NAMES]; /* newest first, where releases differ */
    } constants[] = {
        {&build->function_shared, {"v8dbg_class_JSFunction__shared__SharedFunctionInfo"}},
        {&build->function_context, {"v8dbg_class_JSFunction__context__Context"}},
        {&build->async_function_type,
         {"v8dbg_type_JSAsyncFunctionObject__JS_ASYNC_FUNCTION_OBJECT_TYPE"}},
        {&build->async_generator_type,
         {"v8dbg_type_JSAsyncGeneratorObject__JS_ASYNC_GENERATOR_OBJECT_TYPE"}},
        {&build->capability_type, {"v8dbg_type_PromiseCapability__PROMISE_CAPABILITY_TYPE"}},
        {&build->function_type, {"v8dbg_type_JSFunction__JS_FUNCTION_TYPE"}},
        {&build->promise_type, {"v8dbg_type_JSPromise__JS_PROMISE_TYPE"}},
        {&build->reaction_type, {"v8dbg_type_PromiseReaction__PROMISE_REACTION_TYPE"}},
        {&build->shared_name,
         {SHARED_FIELD("name_or_scope_info__Tagged_NameOrScopeInfoT_"),
          SHARED_FIELD("name_or_scope_info__Tagged_Object_"),
          SHARED_FIELD("name_or_scope_info__Object")}},
        {&build->shared_script,
         {SHARED_FIELD("script__Tagged_HeapObject_"),
          SHARED_FIELD("script_or_debug_info__HeapObject")}},
        {&build->shared_flags, {SHARED_FIELD("flags__int")}},
        {&first_variable, {"v8dbg_scopeinfo_idx_first_vars"}},
        {&build->bytecode_header, {"v8dbg_class_BytecodeArray__data__uintptr_t"}},
        {&build->stream_header,
         {"v8dbg_class_InstructionStream__instruction_start__uintptr_t",
          "v8dbg_class_Code__instruction_start__uintptr_t"}},
        {&build->baseline_kind, {"v8dbg_CodeKindBaseline"}},
        {&build->bytecode_type, {"v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE"}},
        {&build->debug_info_type, {"v8dbg_type_DebugInfo__DEBUG_INFO_TYPE"}},
        {&build->scope_type, {"v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE"}},
        {&build->script_type, {"v8dbg_type_Script__SCRIPT_TYPE"}},
        {&build->shared_type, {"v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE"}},
        {&build->wasm_module_type, {"v8dbg_type_WasmModuleObject__WASM_MODULE_OBJECT_TYPE"}},
        {&build->wasm_import_frame, {"v8dbg_frametype_WasmToJsFrame"}},
        {&build->stream_type,
         {"v8dbg_type_InstructionStream__INSTRUCTION_STREAM_TYPE", "v8dbg_type_Code__CODE_TYPE"}},
    };
    for (size_t i = 0; i < COUNT(constants); i++) {
        bool is_read = false;
        for (size_t n = 0; !is_read && n < MOST_NAMES && constants[i].names[n]; n++) {
            is_read = read_constant(module, constants[i].names[n], constants[i].value);
        }
        if (!is_read) {
            return false;
        }
    }
    read_constant(module, "v8dbg_type_WasmInstanceObject__WASM_INSTANCE_OBJECT_TYPE",
                  &build->wasm_instance_type);
    /* V8 counts a ScopeInfo's words from the one after its map. */
    build->scope_variables = (1 + first_variable) * (int)sizeof(uintptr_t);
    return true;
}

static bool read_bytecode_sizes(V8Build *build, const SeamModule *module) {
    const V8Layout *layout = &build->layout;
    const size_t count = layout->bytecode_count;
    const SeamMemory *memory = module_memory(module);
    const uintptr_t sizes =
        module_address(module, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE");
    for (size_t scale = 0; scale < V8_OPERAND_SCALES; scale++) {
        uint8_t *row = build->bytecode_sizes[scale];
        if (layout->plain_sizes) {
            for (size_t i = 0; i < count; i++) {
                row[i] = layout->plain_sizes[i] - '0' +
                         (layout->scalable_operands[i] - '0') * ((1 << scale) - 1);
            }
        } else if (!sizes || !memory->read(memory, sizes + scale * count, row, count)) {
            return false;
        }
    }
    return true;
}

/* napi_get_node_version gives the address of a constant, which its code has in one of two forms. */
static bool find_node_version(const SeamModule *module, uint32_t numbers[3]) {
    enum { LONGEST_CODE = 96 };
    const SeamMemory *memory = module_memory(module);
    const uintptr_t start = module_address(module, "napi_get_node_version");
    for (uintptr_t at = start; at < start + 2 * LONGEST_CODE; at++) {
        const uintptr_t operand = start + (at - start) / 2;
        const uintptr_t base = (at - start) % 2 ? operand + sizeof(int32_t) : 0;
        const uintptr_t address = base + (int32_t)read_word(memory, operand);
        struct {
            uint32_t numbers[3];
            uintptr_t name;
        } version;
        char name[sizeof "node"];
        if (address >= module->start && address < module->end && READ(memory, address, &version) &&
            READ(memory, version.name, &name) && memcmp(name, "node", sizeof name) == 0) {
            return memcpy(numbers, version.numbers, sizeof version.numbers);
        }
    }
    return false;
}

void node_build_describe(const SeamModule *module, StringBuffer *version) {
    static const char *const parts[] = {VERSION "major_E", VERSION "minor_E", VERSION "build_E"};
    uint32_t numbers[COUNT(parts)];
    const bool has_own = find_node_version(module, numbers);
    for (size_t i = 0; has_own && i < COUNT(parts); i++) {
        buffer_add(version, i > 0 ? "." : "");
        buffer_add_integer(version, numbers[i]);
    }
    for (size_t i = 0; i < COUNT(parts); i++) {
        int number = 0;
        read_constant(module, parts[i], &number);
        buffer_add(version, i > 0 ? "." : has_own ? " (V8 " : "(V8 ");
        buffer_add_integer(version, number);
    }
    buffer_add(version, ")");
}

bool node_build_read(V8Build *build, const SeamModule *module) {
    return choose_layout(build, module) && read_constants(build, module) &&
           read_bytecode_sizes(build, module);
}
