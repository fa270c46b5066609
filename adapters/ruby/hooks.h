/* Sets up what needs Ruby's API, in the program. */
#pragma once

#include <seam/adapter.h>

void ruby_hook(const SeamModule *module, void *context);
