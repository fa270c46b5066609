#include "hooked.h"

LuaProcess *lua_hooked;

LuaBuild *lua_build_at(uintptr_t address) {
    for (size_t i = 0; i < MAX_BUILDS; i++) {
        if (build_has_code(&lua_hooked->builds[i], address)) {
            return &lua_hooked->builds[i];
        }
    }
    return NULL;
}
