/* Notices each V8 isolate as it starts, and listens to its collector and compilers. */
#pragma once

#include "process.h"

/* Returns false if the module lacks part of V8's API. */
bool node_isolates_watch(V8Process *watched, const SeamModule *module);
