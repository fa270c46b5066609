/*
 * Gets our hook and allocator into Lua's states, and has the hook called in finalizers too. A Lua
 * that is linked in calls its own API directly, so we step in where it calls libc: lua_newstate
 * asks `time` for a seed, and every protected call and resume starts with `_setjmp`.
 */
#include "intercept.h"

#include <time.h>

#include "allocator.h"
#include "calls.h"
#include "hook_check.h"
#include "hooked.h"
#include "names.h"

enum { SEARCHED_PLACES = SEAM_KEPT_REGISTERS + 32 };

static time_t (*original_time)(time_t *);
__attribute__((used)) static void *original_setjmp;

/* A search for the thread that the caller of libc is working on. */
typedef struct Search {
    LuaBuild *build;
    uintptr_t recovery; /* what that thread must have as its recovery point */
} Search;

static size_t find_caller(const SeamWalk *walk, const LuaBuild *build) {
    size_t frame = 0;
    while (frame < walk->native_count && !build_has_code(build, walk->native[frame].pc)) {
        frame++;
    }
    return frame;
}

/* ---- New states ---- */

/* lua_newstate makes its seed after it has cleared the hook, and before it makes a stack. */
static bool is_new_state(const SeamMemory *memory, const LuaBuild *build, uintptr_t address) {
    LuaThread thread;
    bool is_main = false;
    return lua_thread_read(memory, address, &thread, &is_main) && is_main && !thread.stack &&
           !thread.call && !build_owns(build, address);
}

static void hook(const LuaBuild *build, lua_State *state) {
    if (build->hook) {
        build->lua_sethook(state, lua_count_event, MASK_CALL | MASK_RETURN, 0);
    }
    if (seam_wants_allocations()) {
        lua_report_allocations(build, state);
    }
}

static void hook_new_state(SeamWalk *walk, void *context) {
    const LuaBuild *build = context;
    const size_t frame = find_caller(walk, build);
    for (Place place = 0; frame < walk->native_count && place < SEARCHED_PLACES; place++) {
        const uintptr_t value = place_read(walk, frame, place);
        /* The compiler may have kept only the address of the block that holds the state. */
        const uintptr_t state =
            is_new_state(walk->memory, build, value) ? value : value + STATE_IN_BLOCK;
        if (is_new_state(walk->memory, build, state)) {
            hook(build, (lua_State *)state);
            return;
        }
    }
}

static time_t intercept_time(time_t *result) {
    const LuaBuild *build = lua_build_at((uintptr_t)__builtin_return_address(0));
    if (build) {
        seam_walk_here(hook_new_state, (void *)build);
    }
    return original_time(result);
}

/* ---- Protected calls ---- */

static bool is_protecting(const SeamMemory *memory, const Search *search, uintptr_t address,
                          LuaThread *thread) {
    uintptr_t recovery = 0;
    bool is_main = false;
    return is_object_address(address) &&
           READ(memory, address + search->build->control_offset, &recovery) &&
           recovery == search->recovery && lua_thread_read(memory, address, thread, &is_main);
}

/* Lua turns hooks off for a finalizer, and restores the flag itself afterwards. */
static void allow_hook(SeamWalk *walk, void *context) {
    const Search *search = context;
    const size_t frame = find_caller(walk, search->build);
    lua_calls_refresh(walk->memory);
    for (Place place = 0; frame < walk->native_count && place < SEARCHED_PLACES; place++) {
        const uintptr_t address = place_read(walk, frame, place);
        LuaThread thread;
        if (is_protecting(walk->memory, search, address, &thread)) {
            if (lua_check_hook(walk->memory, search->build, address)) {
                ((LuaThread *)address)->allows_hook = true;
            }
            return;
        }
    }
}

__attribute__((used)) static void before_setjmp(uintptr_t buffer, uintptr_t return_address) {
    Search search = {.build = lua_build_at(return_address),
                     .recovery = buffer - BUFFER_IN_RECOVERY};
    if (search.build && !lua_calls_take_pcall()) {
        seam_walk_here(allow_hook, &search);
    }
}

/* _setjmp saves its caller's frame, so it must be reached by a jump, which C cannot promise. */
#if defined(__x86_64__)
__attribute__((naked)) static void intercept_setjmp(void) {
    __asm__("mov (%rsp), %rsi\n"
            "push %rdi\n"
            ".cfi_adjust_cfa_offset 8\n"
            "call before_setjmp\n"
            "pop %rdi\n"
            ".cfi_adjust_cfa_offset -8\n"
            "jmp *original_setjmp(%rip)\n");
}
#elif defined(__aarch64__)
__attribute__((visibility("hidden"))) void intercept_setjmp(void);
__asm__(".pushsection .text\n"
        ".p2align 2\n"
        "intercept_setjmp:\n"
        ".cfi_startproc\n"
        "hint 34\n" /* bti c */
        "stp x0, x30, [sp, -16]!\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset x30, -8\n"
        "mov x1, x30\n"
        "bl before_setjmp\n"
        "ldp x0, x30, [sp], 16\n"
        ".cfi_def_cfa_offset 0\n"
        ".cfi_restore x30\n"
        "adrp x16, original_setjmp\n"
        "ldr x16, [x16, :lo12:original_setjmp]\n"
        "br x16\n"
        ".cfi_endproc\n"
        ".popsection");
#endif

/* Calibration has called both functions already, as seam_module_redirect requires. */
void lua_intercept(LuaBuild *build, const SeamModule *module) {
    const bool sees_states =
        seam_module_redirect(module, "time", (void *)intercept_time, (void **)&original_time);
    if (!seam_wants_calls()) {
        return;
    }
    build->lua_sethook = (LuaSetHook *)seam_module_symbol(module, "lua_sethook");
    build->pcall = lua_library_function(&own_memory, build->pristine, "_G", "pcall");
    build->xpcall = lua_library_function(&own_memory, build->pristine, "_G", "xpcall");
    build->debug_sethook = lua_library_function(&own_memory, build->pristine, "debug", "sethook");
    build->debug_gethook = lua_library_function(&own_memory, build->pristine, "debug", "gethook");
    if (!build->lua_sethook || !sees_states) {
        seam_warn("Lua's calls are not counted: Seam cannot see this build make its states.");
        return;
    }
    build->hook = (uintptr_t)lua_count_event;
    build->sees_protected_calls =
        seam_module_redirect(module, "_setjmp", (void *)intercept_setjmp, &original_setjmp);
    if (!build->sees_protected_calls) {
        seam_warn("Lua's call counts leave out __gc finalizers and all that they call, because "
                  "this Lua was compiled as C++.");
    }
}
