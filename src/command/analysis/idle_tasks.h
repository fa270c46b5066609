/* In the metric `task`, tells the tasks that only wait for work from those that do some. */
#pragma once

#include "analysis/selection.h"

/* By StackId. NULL for another metric, or where none is to be set apart. The caller frees it. */
bool *idle_tasks_find(const Selection *selection);
