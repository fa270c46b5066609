/* Finds the interpreter, the collector and the compilers in a Ruby that may be stripped. */
#pragma once

#include "process.h"

void ruby_mark_layers(const SeamModule *module, const Ruby *ruby);
