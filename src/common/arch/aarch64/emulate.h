/*
 * No look at the stack tells whether a function has saved its link register yet, or where its frame
 * ends. So its instructions are followed to its return, for their effects on the stack alone. The
 * PLT and the vDSO need this: neither has unwind entries.
 */
#pragma once

#include "arch/frames.h"

/* Leaves `caller` as it was if no return is reached, or its address is lost on the way. */
bool emulate_to_return(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller);
