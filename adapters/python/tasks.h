/* Lists the tasks of Python's asyncio, on any event loop, from outside the program. */
#pragma once

#include <seam/adapter.h>

void python_list_tasks(SeamTaskList *list, void *context);
