#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"

/* The hook fills the context in, once the VM has started. Without hooks there is no walker. */
bool hotspot_recognize(const SeamModule *module, void *context) {
    (void)context;
    return module_address(module, "gHotSpotVMStructs") &&
           is_walked_here(module, "HotSpot", HOTSPOT_ADAPTER_NAME,
                          "After `jcmd PID Compiler.perfmap`, compiled methods get their names. "
                          "Whole stacks need java -XX:+PreserveFramePointer.");
}
