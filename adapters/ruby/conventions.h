/* Where Ruby keeps its gems and its library, and which of its methods only load code. */
#pragma once

#include <seam/adapter.h>

extern const SeamConventions ruby_conventions;
