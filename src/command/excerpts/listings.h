/* Puts what the runtimes have said of themselves into the profile: versions, and bytecode. */
#pragma once

#include "naming/naming.h"

/* Call it once all stacks are built: only the functions that are in one get their bytecode. */
void listings_add(Naming *naming, RawRuntimes *runtimes, bool with_operands);
