/*
 * V8's heap moves, and the walker needs hooks to find its isolates, so it cannot work from outside.
 */
#include "adapter.h"
#include "kit/warnings.h"

static void attach(const SeamModule *module, void *context) {
    (void)context;
    if (seam_module_symbol(module, "napi_get_node_version") &&
        seam_module_symbol(module, "v8dbg_SmiTag")) {
        register_unwalked(module, "Node.js", NODE_ADAPTER_NAME,
                          "With node --perf-basic-prof, compiled functions get their names.");
    }
}

const SeamObserver node_adapter_observer = {.size = sizeof(SeamObserver), .attach = attach};
