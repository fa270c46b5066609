/* What the `seam` command knows of JavaScript. */
#pragma once

#include <seam/adapter.h>

#define NODE_ADAPTER_NAME "node"

/* The releases that build.c has a layout for. */
#define NODE_RELEASES "18, 20, 22 and 24 to 26"

extern const SeamLanguage node_language;
