#include "recognize.h"

#include "instructions.h"
#include "kit/warnings.h"
#include "layers.h"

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
    if (ruby->module.start && ruby->module.start != module->start) {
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
    ruby->module = module_extent(module);
    ruby->layout = *layout;
    ruby->opcodes = opcodes;
    ruby->variables = module_variables(module);
    ruby->zjit_entry = module_address(module, "rb_zjit_entry");
    ruby_mark_layers(module, ruby);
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
    return register_or_refuse((SeamRuntimeInfo){.name = "Ruby",
                                                .version = version,
                                                .address = address,
                                                .language = RUBY_ADAPTER_NAME,
                                                .capabilities = SEAM_READS_THREAD_LOCALS},
                              describe(context, module));
}
