#pragma once

#include <seam/adapter.h>

extern const SeamConventions node_conventions;
