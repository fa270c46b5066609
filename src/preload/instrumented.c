/* Under --calls, counts the functions of code that was built with -finstrument-functions. */
#include "preload/next.h"
#include "preload/preload.h"
#include "scopes/calls.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
WRAPPER void __cyg_profile_func_enter(void *function, void *call_site) {
    if (calls_are_wanted) {
        calls_enter_native((uintptr_t)function, (uintptr_t)__builtin_dwarf_cfa());
    } else {
        next()->__cyg_profile_func_enter(function, call_site);
    }
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
WRAPPER void __cyg_profile_func_exit(void *function, void *call_site) {
    if (calls_are_wanted) {
        calls_leave_native((uintptr_t)function);
    } else {
        next()->__cyg_profile_func_exit(function, call_site);
    }
}
