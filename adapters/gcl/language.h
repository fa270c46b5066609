/* What the `seam` command knows of Common Lisp. */
#pragma once

#include <seam/adapter.h>

#define GCL_ADAPTER_NAME "gcl"

/* The release whose sources objects.h and process.h have been checked against. */
#define GCL_RELEASE "2.6.14"

extern const SeamLanguage gcl_language;
