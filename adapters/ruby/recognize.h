/* Finds Ruby among a process's modules. */
#pragma once

#include <seam/adapter.h>

bool ruby_recognize(const SeamModule *module, void *context);
