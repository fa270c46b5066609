#include "api.h"

#include "kit/hooks.h"

PythonApi python_api;

void *python_api_variable(const SeamModule *module, const char *name) {
    const SeamModule program = program_module();
    void *copy = seam_module_symbol(&program, name);
    return copy ? copy : seam_module_symbol(module, name);
}

bool python_api_bind(const SeamModule *module, Python *python) {
    python_api.vm = (Vm){&own_memory, python};
    python_api.none = python_api_variable(module, "_Py_NoneStruct");
    bool is_whole = python_api.none != NULL;
#define BIND(result, name, ...)                          \
    python_api.name = seam_module_symbol(module, #name); \
    is_whole &= python_api.name != NULL;
    PYTHON_FUNCTIONS(BIND)
#undef BIND
    return is_whole;
}

PyObject *python_api_none(void) {
    python_api.Py_IncRef(python_api.none);
    return python_api.none;
}
