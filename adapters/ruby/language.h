/* The half that runs in the command: it sorts the functions of a Ruby that has symbols. */
#pragma once

#include <seam/adapter.h>

extern const SeamLanguage ruby_language;
