#pragma once

#include <seam/runtime.h>

SeamWalker luajit_walk;
