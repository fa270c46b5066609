/* A Go program is sampled from outside. */
#include "unwind.h"

/* Every Go linker makes this section, and a module cannot run without it. */
#define DATA_SECTION ".noptrdata"

/* A file without any section headers can only be searched. */
static bool is_go(const SeamModule *module) {
    return seam_module_symbol(module, DATA_SECTION) ||
           (!seam_module_symbol(module, ".text") && go_table_find(module, &(GoTable){0}));
}

static void attach(const SeamModule *module, void *context) {
    if (is_go(module) && go_modules_add(context, module)) {
        seam_runtime_register(
            &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo), .unwind = go_unwind});
    }
}

const SeamObserver go_adapter_observer = {.size = sizeof(SeamObserver),
                                          .attach = attach,
                                          .context_size = sizeof(GoModules),
                                          .section = DATA_SECTION};
