#include "recognize.h"

#include "kit/modules.h"

/*
 * An image exports next to nothing: its allocator, and an `error` that is not libc's. The hook
 * makes sure, and fills the context in. Without hooks there is no walker.
 */
bool gcl_recognize(const SeamModule *module, void *context) {
    (void)context;
    return module_is_local(module) && module_address(module, "valloc") &&
           module_address(module, "error") && module_address(module, "__bss_start");
}
