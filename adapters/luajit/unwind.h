#pragma once

#include <seam/runtime.h>

SeamUnwinder luajit_unwind;
