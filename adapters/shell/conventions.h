#pragma once

#include <seam/adapter.h>

extern const SeamConventions shell_conventions;
