/* The runtimes that have no adapter, and what their users can do. */
#pragma once

#include <seam/adapter.h>

extern const SeamConventions unread_conventions;
