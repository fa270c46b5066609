/* Adds the script frames of HotSpot to a sample. */
#pragma once

#include <seam/runtime.h>

/* Adds the frames of interpreted methods. */
SeamWalker hotspot_walk;
