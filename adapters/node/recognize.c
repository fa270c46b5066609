#include "recognize.h"

#include "build.h"
#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"

/* The variable that a function returns, if it has no more to do. Zero if that is not plain. */
static uintptr_t find_returned_variable(const SeamModule *module, const char *name) {
    enum { LOAD = 0x8b, TO_RAX_FROM_RIP = 0x05, LENGTH = 6 };
    const uintptr_t function = module_address(module, name);
    uint8_t code[16];
    const bool is_read = function && READ(module_memory(module), function, &code);
    for (size_t at = 0; is_read && at + LENGTH <= sizeof code; at++) {
        if (code[at] == LOAD && code[at + 1] == TO_RAX_FROM_RIP) {
            int32_t distance = 0;
            memcpy(&distance, code + at + 2, sizeof distance);
            return function + at + LENGTH + distance;
        }
    }
    return 0;
}

static bool find_builtins_variables(V8Process *process, const SeamModule *module) {
    uintptr_t *variables = process->builtins_variables;
    variables[0] =
        find_returned_variable(module, "_ZN2v88internal7Isolate23CurrentEmbeddedBlobCodeEv");
    variables[1] =
        find_returned_variable(module, "_ZN2v88internal7Isolate27CurrentEmbeddedBlobCodeSizeEv");
    return variables[0] && variables[1];
}

void node_register(const SeamModule *module, const char *version, bool is_known) {
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME); /* for what has no name */
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "Node.js",
                                             .version = version,
                                             .address = module->start,
                                             .language = NODE_ADAPTER_NAME,
                                             .capabilities = SEAM_FRAMES_ON_STACK});
    if (!is_known) {
        warn_of_unknown_version("Node.js", version,
                                "the standard builds of Node.js " NODE_RELEASES);
    }
}

bool node_is_in(const SeamModule *module) {
    /* Other runtimes imitate Node-API. */
    return module_address(module, "napi_get_node_version") &&
           module_address(module, "v8dbg_SmiTag");
}

bool node_recognize(const SeamModule *module, void *context) {
    V8Process *process = context;
    StringBuffer version = {0};
    if (!node_is_in(module) || module_is_local(module)) {
        return node_is_in(module); /* the hook does the rest */
    }
    const bool is_known = node_build_read(&process->build, module);
    node_build_describe(module, &version);
    node_register(module, version.letters, is_known);
    if (is_known && !find_builtins_variables(process, module)) {
        warn_of_native_stacks("Node.js", version.letters,
                              "this build is stripped, so Seam has to start it.");
        return false;
    }
    return is_known;
}
