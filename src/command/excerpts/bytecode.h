/*
 * Puts bytecode listings into the profile. Those of a large program would be most of the file, so
 * only the hottest functions' are whole. The others keep the instructions that stacks point to.
 */
#pragma once

#include "naming/naming.h"

/* Call it once the profile has its samples. */
void bytecode_add(Naming *naming, bool with_operands);
