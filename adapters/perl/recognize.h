/* Knows Perl by its exports, and finds the layout of its release. */
#pragma once

#include <seam/adapter.h>

bool perl_recognize(const SeamModule *module, void *context);
