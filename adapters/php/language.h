/* What the command knows of PHP. */
#pragma once

#include <seam/adapter.h>

extern const SeamLanguage php_language;
