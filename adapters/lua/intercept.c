/*
 * Gets our hook and allocator into Lua's states, and has the hook called in finalizers too. A Lua
 * that is linked in calls its own API directly, so we step in where it calls libc: every protected
 * call and resume starts with `_setjmp`, and so does the making of a state. Compiled as C++ it
 * calls no such thing, but from 5.2 to 5.4 lua_newstate asks `time` for a seed.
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

/* Both calls come after lua_newstate has cleared the hook, and before it makes a stack. */
static bool is_new_state(const SeamMemory *memory, const LuaBuild *build, uintptr_t address) {
    LuaThread thread;
    return lua_thread_read(&(LuaVm){memory, &build->layout}, address, &thread) && thread.is_main &&
           !thread.stack && !thread.call && !build_owns(build, address);
}

/* lua_sethook would look at the innermost call, and there is none yet. */
static void hook(const LuaBuild *build, uintptr_t state) {
    if (build->hook) {
        *(uintptr_t *)(state + build->layout.thread_hook) = build->hook;
        *(uint8_t *)(state + build->layout.thread_hook_mask) = MASK_CALL | MASK_RETURN;
    }
    if (seam_wants_allocations()) {
        lua_report_allocations(build, (lua_State *)state);
    }
}

static void hook_new_state(SeamWalk *walk, void *context) {
    const LuaBuild *build = context;
    const size_t frame = find_caller(walk, build);
    for (Place place = 0; frame < walk->native_count && place < SEARCHED_PLACES; place++) {
        const uintptr_t value = place_read(walk, frame, place);
        /* The compiler may have kept only the address of the block that holds the state. */
        const uintptr_t state =
            is_new_state(walk->memory, build, value) ? value : value + build->layout.state_in_block;
        if (is_new_state(walk->memory, build, state)) {
            hook(build, state);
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

static bool is_protecting(const SeamMemory *memory, const Search *search, uintptr_t address) {
    const LuaVm vm = {memory, &search->build->layout};
    LuaThread thread;
    return is_object_address(address) &&
           read_word(memory, address + vm.layout->thread_recovery) == search->recovery &&
           lua_thread_read(&vm, address, &thread);
}

/* Lets before_setjmp tell a new state's protected call from all others without a walk. */
static void find_return(const SeamWalk *walk, size_t frame, const Search *search) {
    const SeamNativeFrame *caller = &walk->native[frame + 1];
    for (uintptr_t at = caller->sp; (at -= sizeof at) >= walk->native[frame].sp;) {
        const uintptr_t word = read_word(walk->memory, at);
        if (word - caller->pc <= 1) {
            search->build->return_distance = (ptrdiff_t)(at - search->recovery);
            search->build->new_state_return = word;
            return;
        }
    }
}

/* Lua turns hooks off for a finalizer, and restores the flag itself afterwards. */
static void visit_protected_call(SeamWalk *walk, void *context) {
    const Search *search = context;
    LuaBuild *build = search->build;
    const size_t frame = find_caller(walk, build);
    lua_calls_refresh(walk->memory);
    for (Place place = 0; frame + 1 < walk->native_count && place < SEARCHED_PLACES; place++) {
        const uintptr_t address = place_read(walk, frame, place);
        if (!is_protecting(walk->memory, search, address)) {
            continue;
        }
        if (is_new_state(walk->memory, build, address)) {
            hook(build, address);
            find_return(walk, frame, search);
        } else if (build->hook && lua_check_hook(walk->memory, build, address)) {
            *(uint8_t *)(address + build->layout.thread_allows_hook) = true;
        }
        return;
    }
}

static bool may_be_new_state(const Search *search) {
    const uintptr_t expected = search->build->new_state_return;
    return !expected ||
           *(const uintptr_t *)(search->recovery + search->build->return_distance) == expected;
}

__attribute__((used)) static void before_setjmp(uintptr_t buffer, uintptr_t return_address) {
    Search search = {.build = lua_build_at(return_address),
                     .recovery = buffer - BUFFER_IN_RECOVERY};
    if (search.build &&
        (search.build->hook ? !lua_calls_take_pcall() : may_be_new_state(&search))) {
        seam_walk_here(visit_protected_call, &search);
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
    const LuaVm vm = build_own_vm(build);
    const bool asks_for_seed = build->layout.series >= 502 && build->layout.series <= 504;
    build->sees_protected_calls =
        seam_module_redirect(module, "_setjmp", (void *)intercept_setjmp, &original_setjmp);
    const bool sees_states =
        build->sees_protected_calls ||
        (asks_for_seed &&
         seam_module_redirect(module, "time", (void *)intercept_time, (void **)&original_time));
    if (!seam_wants_calls()) {
        return;
    }
    if (!sees_states) {
        seam_warn("Lua's calls are not counted: Seam cannot see this build make its states.");
        return;
    }
    build->pcall = lua_library_function(&vm, build->pristine, "_G", "pcall");
    build->xpcall = lua_library_function(&vm, build->pristine, "_G", "xpcall");
    build->debug_sethook = lua_library_function(&vm, build->pristine, "debug", "sethook");
    build->debug_gethook = lua_library_function(&vm, build->pristine, "debug", "gethook");
    build->hook = lua_calls_hook(&build->layout);
    if (!build->sees_protected_calls) {
        seam_warn("Lua's call counts leave out __gc finalizers and all that they call, because "
                  "this Lua was compiled as C++.");
    } else if (build->layout.series == 501) {
        seam_warn("Lua 5.1 runs no hook in __gc finalizers, so their calls are left out.");
    }
}
