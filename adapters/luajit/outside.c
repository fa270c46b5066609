/*
 * A trace keeps its frames in registers, so a stack that is read after the sample would be wrong.
 */
#include "adapter.h"
#include "build.h"
#include "kit/warnings.h"

static void attach(const SeamModule *module, void *context) {
    (void)context;
    if (seam_module_symbol(module, "luaJIT_setmode")) {
        register_unwalked(module, "LuaJIT", LUAJIT_ADAPTER_NAME, "");
    }
}

/* A blocked thread stands still, so its stack can be read. */
static const SeamRemoteWalker remote = {.name = LUAJIT_ADAPTER_NAME,
                                        .state_size = sizeof(Build),
                                        .walk = luajit_walk,
                                        .unwind = luajit_unwind};

const SeamObserver luajit_adapter_observer = {.size = sizeof(SeamObserver),
                                              .attach = attach,
                                              .remote_walkers =
                                                  (const SeamRemoteWalker *const[]){&remote, NULL}};
