/* Gives Seam a Java method's bytecode. */
#pragma once

#include "method.h"

/* Defines each of its instructions. */
void hotspot_method_list(const JvmMethod *method, SeamFunction function);
