/* Reports LuaJIT's allocations, for `seam record --alloc`. */
#pragma once

#include "build.h"

/* Has every state that the module makes from now on report its blocks, or warns that it cannot. */
void luajit_report_allocations(const Build *build, const SeamModule *module);
