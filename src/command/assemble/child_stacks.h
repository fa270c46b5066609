/* Puts each process's stacks under the place that started it. */
#pragma once

#include "capture/process_tree.h"

/* Rewrites the capture's stacks. */
void family_graft(Family *family, Capture *capture);
