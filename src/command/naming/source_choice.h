/* Decides which file each function is from, where a process has loaded several by one path. */
#pragma once

#include "naming/naming.h"

/*
 * Sets the source of each function that has an Origin. It rewrites the stacks in which one function
 * stands for the code of several files. `adapters` is NULL-terminated.
 */
void source_choice_apply(Naming *naming);
