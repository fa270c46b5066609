#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"

/*
 * The hook fills the context in. Without hooks there is no walker: a trace keeps its frames in
 * registers, so a stack that is read after its sample would be wrong.
 */
bool luajit_recognize(const SeamModule *module, void *context) {
    (void)context;
    return module_address(module, "luaJIT_setmode") &&
           is_walked_here(module, "LuaJIT", LUAJIT_ADAPTER_NAME, "");
}
