#pragma once

#include <seam/runtime.h>

SeamUnwinder node_unwind;
