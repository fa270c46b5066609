/* What adapters say of a runtime that they cannot read. */
#pragma once

#include <seam/runtime.h>
#include <stdatomic.h>

/* "Mua 3.0 has native stacks only: " and then `cause`. An empty `version` makes it "This Mua". */
void warn_of_native_stacks(const char *runtime, const char *version, const char *cause);

/* The same, with the cause "Seam reads Mua 2.1 and 2.2.", where `known` is the last four words. */
void warn_of_unknown_version(const char *runtime, const char *version, const char *known);

/*
 * Registers a runtime, whose `size` need not be set. `problem` is NULL, or is the cause for
 * warn_of_native_stacks: the runtime then gets only its name and version. Returns whether it is
 * NULL.
 */
bool register_or_refuse(SeamRuntimeInfo info, const char *problem);

static inline void warn_once(atomic_bool *has_warned, const char *message) {
    if (!atomic_exchange(has_warned, true)) {
        seam_warn(message);
    }
}
