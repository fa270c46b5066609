/* Where PHP keeps its packages, and which of its functions only load code. */
#pragma once

#include <seam/adapter.h>

extern const SeamConventions php_conventions;
