/* The adapters that this build has. CMake writes these tables from the folders here. */
#pragma once

#include <seam/adapter.h>

/* NULL ends each list. */
extern const SeamAdapter *const built_adapters[];

/* For each adapter that was left out of the build, its title and then the reason. */
extern const char *const absent_adapters[];
