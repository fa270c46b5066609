/* Under --calls, counts the functions of code that was built with -finstrument-functions. */
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "scopes/calls.h"

/* These two are apart, so that the common case saves no registers. */
__attribute__((noinline)) static void enter_slowly(void *function, void *call_site, uintptr_t sp) {
    if (calls_are_wanted) {
        calls_enter_native((uintptr_t)function, sp);
    } else {
        next()->__cyg_profile_func_enter(function, call_site);
    }
}

__attribute__((noinline)) static void leave_slowly(void *function, void *call_site) {
    if (calls_are_wanted) {
        calls_leave_native((uintptr_t)function);
    } else {
        next()->__cyg_profile_func_exit(function, call_site);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
WRAPPER __attribute__((aligned(64))) void __cyg_profile_func_enter(void *function,
                                                                   void *call_site) {
    const uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();
    if (!calls_try_enter_native((uintptr_t)function, sp)) {
        enter_slowly(function, call_site, sp);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
WRAPPER __attribute__((aligned(64))) void __cyg_profile_func_exit(void *function, void *call_site) {
    if (!calls_try_leave_native((uintptr_t)function)) {
        leave_slowly(function, call_site);
    }
}
