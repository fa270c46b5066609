/* Where JavaScript keeps its packages, and how it loads them. */
#pragma once

#include <seam/adapter.h>

extern const SeamConventions node_conventions;
