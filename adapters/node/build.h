/* Learns where one build of Node.js keeps what the adapter reads. */
#pragma once

#include "process.h"

/* Returns false for a V8 whose layout is not known. It calls V8, and so is for the hook. */
bool node_build_read(V8Build *build, const SeamModule *module);
