/* Runs a private LuaJIT state, to learn the layout and code of this build. */
#pragma once

#include "build.h"

/* Runs a private state to fill `build` in and mark the VM's code. Returns why not, or NULL. */
const char *luajit_calibrate(Build *build, const SeamModule *module);
