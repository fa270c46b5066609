#pragma once

#include <seam/adapter.h>

bool node_recognize(const SeamModule *module, void *context);
