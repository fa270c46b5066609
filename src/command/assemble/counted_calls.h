/* Turns the threads' call trees into the datasets time, calls and volume, and into measures. */
#pragma once

#include "naming/naming.h"

/* Each node's `thread` must be its ThreadId by now. A tick is `tick_length` nanoseconds. */
void exact_add(Naming *naming, double tick_length);
