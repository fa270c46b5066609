/* Finds its way in an image. GCL's malloc does not work yet, so nothing here may allocate. */
#include "hooks.h"

#include "collections.h"
#include "control.h"
#include "hooked.h"
#include "recognize.h"

static void attach(SeamWalk *walk, void *module) {
    if (gcl_open_image(&(Vm){walk->memory, gcl_hooked}, module)) {
        gcl_collections_watch();
        gcl_control_listen(module);
        gcl_hooked->is_ready = true;
    }
}

void gcl_hook(const SeamModule *module, void *context) {
    if (gcl_recognize(module, context) && !((GclProcess *)context)->is_ready) {
        gcl_hooked = context;
        seam_walk_here(attach, (void *)module);
    }
}

__attribute__((destructor)) static void finish(void) {
    if (gcl_hooked && gcl_hooked->is_ready) {
        gcl_finish_naming();
        gcl_measure_heap();
    }
}
