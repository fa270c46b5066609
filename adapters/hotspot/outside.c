/*
 * The walker finds its thread by the VM's thread-local variables, so it cannot work from outside.
 */
#include "adapter.h"
#include "kit/warnings.h"

static void attach(const SeamModule *module, void *context) {
    (void)context;
    if (seam_module_symbol(module, "gHotSpotVMStructs")) {
        register_unwalked(module, "HotSpot", HOTSPOT_ADAPTER_NAME,
                          "After `jcmd PID Compiler.perfmap`, compiled methods get their names. "
                          "Whole stacks need java -XX:+PreserveFramePointer.");
    }
}

const SeamObserver hotspot_adapter_observer = {.size = sizeof(SeamObserver), .attach = attach};
