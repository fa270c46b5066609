/* Adds the script frames of LuaJIT to a sample. */
#pragma once

#include <seam/runtime.h>

SeamWalker luajit_walk;
