#pragma once

#include <seam/adapter.h>

bool luajit_recognize(const SeamModule *module, void *context);
