#include "recognize.h"

#include "instructions.h"
#include "kit/warnings.h"

/* The parser's entry points end by jumping to a function that is not exported. */
static void mark_jump_targets(const SeamModule *module, uintptr_t function, SeamLayer layer) {
    enum { JUMP = 0xe9, LONGEST = 256 };
    struct __attribute__((packed)) {
        uint8_t opcode;
        int32_t distance;
    } jump;
    for (uintptr_t at = function;
         function && at < function + LONGEST && READ(module_memory(module), at, &jump); at++) {
        const uintptr_t target = at + sizeof jump + jump.distance;
        if (jump.opcode == JUMP && module_function_at(module, at) == function &&
            module_function_at(module, target) == target) {
            mark_function(target, layer);
        }
    }
}

static void mark_layers(const SeamModule *module, const Ruby *ruby) {
    static const char compilers[][32] = {
        "rb_parser_compile_file_path",  "rb_parser_compile_string_path",
        "rb_iseq_new_with_opt",         "rb_iseq_compile_node",
        "rb_yjit_iseq_gen_entry_point", "rb_zjit_iseq_gen_entry_point"};
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(ruby->interpreter, SEAM_LAYER_SCRIPT);
    for (size_t i = 0; i < COUNT(compilers); i++) {
        mark_function(module_address(module, compilers[i]), SEAM_LAYER_COMPILER);
    }
    mark_jump_targets(module, module_address(module, compilers[0]), SEAM_LAYER_COMPILER);
}

/* A pre-release has the patch level -1, and the structs of no release. */
static const Layout *find_layout(const SeamModule *module) {
    const SeamMemory *memory = module_memory(module);
    int32_t series[2] = {0};
    int32_t patch_level = -1;
    READ(memory, module_address(module, "ruby_api_version"), &series);
    READ(memory, module_address(module, "ruby_patchlevel"), &patch_level);
    return patch_level < 0 ? NULL : ruby_layout_find(series[0] * 100 + series[1]);
}

/* Returns why it cannot, or NULL. */
static const char *describe(Ruby *ruby, const SeamModule *module) {
    const Layout *layout = find_layout(module);
    if (!layout) {
        return "Seam reads the releases of Ruby " RUBY_RELEASES ".";
    }
    if (ruby->start && ruby->start != module->start) {
        return "it is the second Ruby in its process.";
    }
    Opcodes opcodes = {.lengths = module_address(module, "rb_vm_insn_len_info"),
                       .names = module_address(module, "rb_vm_insn_name_base"),
                       .name_offsets = module_address(module, "rb_vm_insn_name_offset"),
                       .operands = module_address(module, "rb_vm_insn_op_base"),
                       .operand_offsets = module_address(module, "rb_vm_insn_op_offset")};
    ruby->interpreter = opcodes.lengths ? ruby_find_interpreter(module, &opcodes) : 0;
    ruby->thread_locals = module_thread_locals(module);
    if (!ruby->interpreter || !ruby->thread_locals.size) {
        return "Seam cannot find the interpreter or the threads of this build.";
    }
    ruby->start = module->start;
    ruby->end = module->end;
    ruby->layout = *layout;
    ruby->opcodes = opcodes;
    ruby->variables = module_variables(module);
    ruby->zjit_entry = module_address(module, "rb_zjit_entry");
    mark_layers(module, ruby);
    return NULL;
}

bool ruby_recognize(const SeamModule *module, void *context) {
    const uintptr_t address = module_address(module, "ruby_init");
    if (!address || !module_address(module, "ruby_version")) {
        return false;
    }
    char version[16];
    read_string(module_memory(module), module_address(module, "ruby_version"), version,
                sizeof version);
    const char *problem = describe(context, module);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "Ruby",
                                             .version = version,
                                             .address = address,
                                             .language = problem ? NULL : RUBY_ADAPTER_NAME});
    if (problem) {
        warn_of_native_stacks("Ruby", version, problem);
    }
    return !problem;
}
