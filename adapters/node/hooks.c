#include "hooks.h"

#include <stdio.h>

#include "allocations.h"
#include "build.h"
#include "isolates.h"
#include "recognize.h"

/* The start of napi_node_version. */
typedef struct NodeVersion {
    uint32_t major;
    uint32_t minor;
    uint32_t patch;
} NodeVersion;

typedef int VersionGetter(void *environment, const NodeVersion **version);

static void describe(VersionGetter *get_node, const char *(*get_v8)(void), char *text,
                     size_t capacity) {
    uint64_t environment[128] = {0}; /* the call only clears the last error there */
    const NodeVersion *node = &(NodeVersion){0};
    get_node(environment, &node);
    (void)snprintf(text, capacity, "%u.%u.%u (V8 %s)", node->major, node->minor, node->patch,
                   get_v8());
}

static void name_bytecodes(V8Build *build, const SeamModule *module) {
    const char *(*name_of)(uint8_t) = (const char *(*)(uint8_t))seam_module_symbol(
        module, "_ZN2v88internal11interpreter9Bytecodes8ToStringENS1_8BytecodeE");
    for (size_t bytecode = 0; name_of && bytecode < build->layout.bytecode_count; bytecode++) {
        build->bytecode_names[bytecode] = (uintptr_t)name_of(bytecode);
    }
}

void node_hook(const SeamModule *module, void *context) {
    V8Process *process = context;
    static bool has_attached;
    void *get_v8 =
        node_is_in(module) ? seam_module_symbol(module, "_ZN2v82V810GetVersionEv") : NULL;
    if (!get_v8 || has_attached) {
        return;
    }
    has_attached = true;
    char version[96];
    describe((VersionGetter *)seam_module_symbol(module, "napi_get_node_version"),
             (const char *(*)(void))get_v8, version, sizeof version);
    const bool is_known =
        node_build_read(&process->build, module) && node_isolates_watch(process, module);
    name_bytecodes(&process->build, module);
    node_register(module, version, is_known);
    if (is_known && seam_wants_calls()) {
        seam_warn("JavaScript's calls are not counted: Node.js is only sampled.");
    }
    if (seam_wants_allocations() && !(is_known && node_allocations_prepare(process, module))) {
        node_allocations_warn();
    }
}
