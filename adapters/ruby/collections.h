/* Times the garbage collector's steps. */
#pragma once

#include "process.h"

void ruby_watch_collections(const SeamModule *module, const Ruby *ruby);

/* Makes the report tell minor collections from major ones. The VM must have started. */
void ruby_tell_collections_apart(const SeamModule *module);
