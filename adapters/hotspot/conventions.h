#pragma once

#include <seam/adapter.h>

extern const SeamConventions hotspot_conventions;
