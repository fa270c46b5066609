#include "helpers.h"

#include "kit/cache.h"
#include "kit/modules.h"

enum { LARGEST_LUA = 512 << 10 }; /* in bytes of code */

/* Between two calls of C functions, Lua calls its host only to allocate, or for a hook. */
static bool may_be_in_host(const LuaVm *vm, uintptr_t thread, uintptr_t function) {
    const uintptr_t global = read_word(vm->memory, thread + vm->layout->thread_global);
    uint8_t allows_hook = 0;
    return function == read_word(vm->memory, global + vm->layout->global_allocator) ||
           !READ(vm->memory, thread + vm->layout->thread_allows_hook, &allows_hook) || !allows_hook;
}

static uint32_t mark(uintptr_t function) {
    mark_function(function, SEAM_LAYER_RUNTIME);
    return true;
}

void lua_mark_helpers(const LuaVm *vm, const LuaBuild *build, const SeamWalk *walk, size_t host,
                      uintptr_t thread) {
    while (host-- > 0) {
        const uintptr_t function = walk->native[host].function;
        if (build_has_code(build, function)) {
            continue;
        }
        /* An allocator that ends in a tail call leaves no frame, but its callee is far away. */
        if (function < build->module_start || function >= build->module_end ||
            function - build->interpreter + LARGEST_LUA > 2 * (uintptr_t)LARGEST_LUA ||
            function == build->interpreter || may_be_in_host(vm, thread, function)) {
            return;
        }
        (void)CACHED(KEY(build->interpreter, function), mark(function));
    }
}
