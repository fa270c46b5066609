#include "hooks.h"

#include <stdio.h>

#include "build.h"
#include "isolates.h"
#include "kit/warnings.h"
#include "language.h"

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

void node_hook(const SeamModule *module, void *context) {
    V8Process *process = context;
    static bool has_attached;
    void *get_node = seam_module_symbol(module, "napi_get_node_version");
    void *get_v8 = get_node ? seam_module_symbol(module, "_ZN2v82V810GetVersionEv") : NULL;
    /* Other runtimes imitate both of those. */
    if (!get_v8 || has_attached || !seam_module_symbol(module, "v8dbg_SmiTag")) {
        return;
    }
    has_attached = true;
    char version[96];
    describe((VersionGetter *)get_node, (const char *(*)(void))get_v8, version, sizeof version);
    const bool is_known =
        node_build_read(&process->build, module) && node_isolates_watch(process, module);
    seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME); /* for what has no name */
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),

                                             .name = "Node.js",
                                             .version = version,
                                             .address = (uintptr_t)get_v8,
                                             .language = NODE_ADAPTER_NAME});
    if (!is_known) {
        warn_of_unknown_version("Node.js", version,
                                "the standard builds of Node.js " NODE_RELEASES);
    } else if (seam_wants_calls()) {
        seam_warn("JavaScript's calls are not counted: Node.js is only sampled.");
    }
    if (seam_wants_allocations()) {
        seam_warn("JavaScript's objects are not counted, only Node.js's calls to malloc. For the "
                  "objects, use node --heap-prof.");
    }
}
