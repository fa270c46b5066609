/* What the command knows of Perl: how to try it, and where it keeps its modules. */
#pragma once

#include <seam/adapter.h>

extern const SeamLanguage perl_language;
extern const SeamConventions perl_conventions;
