/* Times the garbage collector's steps, and finds its functions in a stripped Ruby. */
#pragma once

#include "process.h"

void ruby_watch_collections(const SeamModule *module, Ruby *ruby);

/* Makes the report tell minor collections from major ones. The VM must have started. */
void ruby_tell_collections_apart(const SeamModule *module);
