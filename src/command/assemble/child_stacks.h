/* Puts each process's stacks under the place that started it. */
#pragma once

#include "capture/process_tree.h"
#include "naming/naming.h"

/* Rewrites the stacks of `naming`. */
void child_stacks_graft(ProcessTree *tree, Naming *naming);
