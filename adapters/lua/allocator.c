/*
 * Lua's own allocator is realloc, which Seam sees anyway. A host's may not call malloc, so it gets
 * a wrapper. Hosts find their own data by the allocator's context, so that stays as it is, and the
 * wrapper's address is all that tells which allocator it stands for.
 */
#include "allocator.h"

enum { MAX_ALLOCATORS = 4 };

static LuaAllocator *_Atomic originals[MAX_ALLOCATORS];

static void *report(LuaAllocator *allocate, void *context, void *old, size_t old_size,
                    size_t size) {
    seam_freed(old);
    seam_allocator_enter();
    void *block = allocate(context, old, old_size, size);
    seam_allocator_leave(block, size);
    return block;
}

#define DEFINE_WRAPPER(index)                                                             \
    static void *report_##index(void *context, void *old, size_t old_size, size_t size) { \
        return report(originals[index], context, old, old_size, size);                    \
    }

DEFINE_WRAPPER(0)
DEFINE_WRAPPER(1)
DEFINE_WRAPPER(2)
DEFINE_WRAPPER(3)

static LuaAllocator *const wrappers[MAX_ALLOCATORS] = {report_0, report_1, report_2, report_3};

void lua_report_allocations(const LuaBuild *build, lua_State *state) {
    const uintptr_t global = thread_decode(&build->layout, state).global;
    LuaAllocator **allocate = (LuaAllocator **)(global + build->layout.global_allocator);
    if (build_has_code(build, (uintptr_t)*allocate)) {
        return;
    }
    for (size_t i = 0; i < MAX_ALLOCATORS; i++) {
        LuaAllocator *known = NULL;
        if (*allocate == wrappers[i] ||
            atomic_compare_exchange_strong(&originals[i], &known, *allocate) ||
            known == *allocate) {
            *allocate = wrappers[i];
            return;
        }
    }
    seam_warn("Lua's states have more than four allocators. Of the others, only their calls to "
              "malloc are counted.");
}
