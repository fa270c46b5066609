/* CPython in another process. The walker is the same; it only has to be told whose Python it is. */
#include <stdio.h>

#include "adapter.h"
#include "attach.h"
#include "instructions.h"
#include "walk.h"

typedef struct Observed {
    Python python; /* first, since it is all that the walker needs */
    SeamModule vm;
    SeamModule host; /* if it has a copy of a variable */
} Observed;

static void walk_observed(SeamWalk *walk, void *context) {
    const Python *own = context;
    const bool is_other_release = python.layout.minor != own->layout.minor;
    python = *own;
    if (is_other_release) {
        instructions_prepare();
    }
    python_walk(walk, NULL);
}

static bool has_variable(const SeamModule *module) {
#define HAS(field, name) seam_module_symbol(module, name) ||
    return PYTHON_VARIABLES(HAS) false;
}

static void attach(const SeamModule *module, void *context) {
    Observed *observed = context;
    if (seam_module_symbol(module, "Py_GetVersion")) {
        const unsigned number = (unsigned)layout_version(module);
        const char *problem = layout_find(module, &observed->python.layout);
        char version[32] = "";
        if (number) {
            (void)snprintf(version, sizeof version, "%u.%u.%u", number >> 24,
                           (uint8_t)(number >> 16), (uint8_t)(number >> 8));
        }
        python_register(module, version, walk_observed, observed, problem);
        observed->vm = problem ? (SeamModule){0} : *module;
    } else if (has_variable(module)) {
        observed->host = *module;
    } else {
        return;
    }
    if (observed->vm.size) {
        observed->python =
            python_describe(&observed->vm, observed->host.size ? &observed->host : &observed->vm,
                            &observed->python.layout);
    }
}

static const SeamRemoteWalker remote = {
    .name = PYTHON_ADAPTER_NAME, .state_size = sizeof(Python), .walk = walk_observed};

const SeamObserver python_adapter_observer = {.size = sizeof(SeamObserver),
                                              .attach = attach,
                                              .context_size = sizeof(Observed),
                                              .remote_walkers =
                                                  (const SeamRemoteWalker *const[]){&remote, NULL}};
