/* Finds each function in Lua source, and the name that its author gave it. */
#pragma once

#include <seam/adapter.h>

void lua_scan(const char *text, size_t length, SeamDefinitionSink *sink, void *context);
