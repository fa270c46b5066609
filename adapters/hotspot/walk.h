#pragma once

#include <seam/runtime.h>

/* Adds the frames of interpreted methods. */
SeamWalker hotspot_walk;
