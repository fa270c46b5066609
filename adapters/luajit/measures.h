/* LuaJIT's own figures, for the VM report. */
#pragma once

#include "build.h"

/* Reports a state's sizes, unless that was done a moment ago. */
void luajit_measure(Build *build, const Vm *vm);
