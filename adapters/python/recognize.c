#include "recognize.h"

#include "instructions.h"
#include "kit/modules.h"
#include "kit/string_buffer.h"
#include "kit/warnings.h"
#include "language.h"

/* Before 3.11, only a function tells the whole version. It cannot be called from outside. */
static StringBuffer read_version(const SeamModule *module) {
    StringBuffer version = {0};
    const uintptr_t number = python_layout_version(module);
    if (module_is_local(module)) {
        const char *(*get_version)(void) = seam_module_symbol(module, "Py_GetVersion");
        buffer_add(&version, get_version());
        version.letters[strcspn(version.letters, " ")] = '\0';
        return version;
    }
    for (int shift = 24; number && shift > (module_address(module, "Py_Version") ? 0 : 8);
         shift -= 8) {
        buffer_add(&version, version.length ? "." : "");
        buffer_add_integer(&version, (uint8_t)(number >> shift));
    }
    return version;
}

/* A program that uses one of a library's variables has a copy, which is the one that counts. */
static void find_variables(Python *python, const SeamModule *module, bool are_copies) {
#define FIND(field, name)                                                 \
    if ((are_copies || !python->field) && module_address(module, name)) { \
        python->field = module_address(module, name);                     \
    }
    PYTHON_VARIABLES(FIND)
#undef FIND
}

/* Returns why it cannot, or NULL. */
static const char *describe(Python *python, const SeamModule *module) {
    Layout layout;
    const char *problem = python_layout_find(module, &layout);
    if (problem || (python->start && python->start != module->start)) {
        return problem ? problem : "it is the second Python in its process.";
    }
    python->layout = layout;
    python->start = module->start;
    python->end = module->end;
    find_variables(python, module, false);
    python_prepare_opcodes(python);
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    mark_function(module_address(module, "_PyEval_EvalFrameDefault"), SEAM_LAYER_SCRIPT);
    mark_function(module_address(module, "Py_CompileStringObject"), SEAM_LAYER_COMPILER);
    mark_function(module_address(module, "_PyAST_Compile"), SEAM_LAYER_COMPILER);
    return NULL;
}

bool python_recognize(const SeamModule *module, void *context) {
    const uintptr_t address = module_address(module, "Py_GetVersion");
    if (module_address(module, "PyInit__greenlet")) {
        ((Python *)context)->greenlet_start = module->start;
        ((Python *)context)->greenlet_end = module->end;
    }
    if (!address) {
        find_variables(context, module, true);
        return false;
    }
    const StringBuffer version = read_version(module);
    const char *problem = describe(context, module);
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .name = "CPython",
                           .version = version.letters,
                           .address = address,
                           .language = problem ? NULL : PYTHON_ADAPTER_NAME,
                           .capabilities = problem ? 0 : SEAM_OPENS_SCRIPTS | SEAM_HAS_TASKS});
    if (problem) {
        warn_of_native_stacks("Python", version.letters, problem);
    }
    return !problem;
}
