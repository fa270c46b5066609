/* What adapters say of a runtime that they cannot read. */
#pragma once

#include <seam/runtime.h>

/*
 * "Mua 3.0 has native stacks only: Seam reads Mua 2.1 and 2.2.", where `known` is the last four
 * words. An empty `version` makes it "This Mua".
 */
void warn_of_unknown_version(const char *runtime, const char *version, const char *known);

/* From outside, for a runtime whose script frames need the recorder. `advice` may be empty. */
void register_unwalked(const SeamModule *module, const char *runtime, const char *language,
                       const char *advice);
