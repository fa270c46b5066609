/*
 * s7 and its adapter as one unit, because s7 exports nothing that sees every call. The parts are
 * headers of static functions, in the order of their use, so that an application adds one file.
 */
#ifndef _GNU_SOURCE
/* s7.c asks for this too, but only after our headers have included libc's. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#if __has_include("mus-config.h")
#include "mus-config.h" /* s7's settings, which s7.c reads before s7.h */
#endif

#include "seam_s7.h"

#if defined(SEAM_DISABLE)

#include "s7.c" /* NOLINT(bugprone-suspicious-include) */

bool seam_s7_attach(s7_scheme *scheme) {
    (void)scheme;
    return true;
}

#elif !(S7_MAJOR_VERSION == 10 && S7_MINOR_VERSION == 5) && \
    !(S7_MAJOR_VERSION == 11 && S7_MINOR_VERSION == 4)
#error \
    "Seam's adapter knows the internals of s7 10.5 and 11.4 only. -DSEAM_DISABLE builds s7 without it."
#elif S7_DEBUGGING
#error "Seam's adapter does not support S7_DEBUGGING. -DSEAM_DISABLE builds s7 without it."
#else

#include "hooks.h"
#include "marks.h"

#include "s7.c" /* NOLINT(bugprone-suspicious-include) */

#include <seam/runtime.h>

#include "layout.h"
#include "table.h"
#include "versions.h"

#include "profiler.h"

#include "functions.h"

#include "heap.h"

#include "frames.h"

#include "probes.h"

#include "closures.h"
#include "continuations.h"
#include "hide_probes.h"
#include "publish.h"
#include "results.h"

#include "control.h"

bool seam_s7_attach(s7_scheme *scheme) {
    if (profiler_of(scheme) != NULL) {
        return true;
    }
    if (!profiler_create(scheme)) {
        return false;
    }
    catchers[OP_DYNAMIC_UNWIND_PROFILE] = leave_on_error;
    seam_code_mark((uintptr_t)seam_s7_hot_start, (uintptr_t)seam_s7_hot_end, SEAM_LAYER_RUNTIME);
    seam_code_mark((uintptr_t)seam_s7_cold_start, (uintptr_t)seam_s7_cold_end, SEAM_LAYER_RUNTIME);
    seam_code_mark((uintptr_t)eval, (uintptr_t)eval + 1, SEAM_LAYER_SCRIPT);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "s7",
                                             .version = S7_VERSION,
                                             .address = (uintptr_t)eval});
    measure_heap(scheme);
    define_commands(scheme);
    return true;
}

#endif
