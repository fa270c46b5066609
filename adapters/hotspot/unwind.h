/* Unwinds the frames of HotSpot's generated code, which has no unwind entries. */
#pragma once

#include <seam/runtime.h>

/* Steps out of generated code, and tells Seam what that code is when it first meets it. */
SeamUnwinder hotspot_unwind;
