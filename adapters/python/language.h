/* What the `seam` command knows of Python. */
#pragma once

#include <seam/adapter.h>

#define PYTHON_ADAPTER_NAME "python"

extern const SeamLanguage python_language;
