/* Puts each process's stacks under the place that started it. */
#pragma once

#include "capture/process_tree.h"

/* Rewrites the capture's stacks. */
void child_stacks_graft(ProcessTree *tree, Capture *capture);
