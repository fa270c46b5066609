/* Where Java keeps its packages, and how it loads them. */
#pragma once

#include <seam/adapter.h>

extern const SeamConventions hotspot_conventions;
