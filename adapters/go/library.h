/* Go code in a process that has the recorder: a library that was built with c-shared. */
#pragma once

#include <seam/runtime.h>

/* Unwinds and names the frames of a Go module from now on. */
void go_library_add(const SeamModule *module);
