/* Unwinds the frames of Node.js's generated code, which has no unwind entries. */
#pragma once

#include <seam/runtime.h>

SeamUnwinder node_unwind;
