#pragma once

#include <seam/adapter.h>

extern const SeamConventions python_conventions;
