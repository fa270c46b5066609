/*
 * Generated code may keep no frame pointer, as LLVM's does not, and no look at the stack then tells
 * where its frame ends. So its instructions are followed to a return, for their effects on the
 * stack.
 */
#pragma once

#include "arch/frames.h"

/* Leaves `caller` as it was if no return is reached. */
bool emulate_to_return(const SeamMemory *memory, const BareFrame *frame, SeamCaller *caller);
