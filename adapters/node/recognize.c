#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"

/* The hook fills the context in. Without hooks there is no walker, since they find the isolates. */
bool node_recognize(const SeamModule *module, void *context) {
    (void)context;
    /* Other runtimes imitate Node-API. */
    return module_address(module, "napi_get_node_version") &&
           module_address(module, "v8dbg_SmiTag") &&
           is_walked_here(module, "Node.js", NODE_ADAPTER_NAME,
                          "With node --perf-basic-prof, compiled functions get their names.");
}
