#pragma once

#include <seam/adapter.h>

extern const SeamConventions go_conventions;
