/* Tells whether a loaded module holds Go, and fills in the context. */
#pragma once

#include <seam/adapter.h>

/* Every Go linker makes this section, and a module cannot run without it. */
#define GO_DATA_SECTION ".noptrdata"

/* Every Go module that calls C, or that C can call, exports this way back. */
#define GO_CGO_EXPORT "_cgo_topofstack"

bool go_recognize(const SeamModule *module, void *context);
