/* These runtimes are known by their files' names alone. */
#pragma once

#include <seam/adapter.h>

bool unread_recognize(const SeamModule *module, void *context);
