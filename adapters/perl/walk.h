/* Puts Perl's frames under the run loops that run them. */
#pragma once

#include <seam/runtime.h>

void perl_walk(SeamWalk *walk, void *context);
