/* Counts the calls of methods and blocks that are written in Ruby, for --calls. */
#pragma once

#include "process.h"

/* The VM must have started. */
void ruby_watch_calls(const SeamModule *module, Ruby *ruby);
