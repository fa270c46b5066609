/* Keeps a table of a program's greenlets, since their extension has no list of them. */
#pragma once

#include "process.h"

/* Call it before the extension's code has run. */
void python_watch_greenlets(const SeamModule *extension, Python *python);
