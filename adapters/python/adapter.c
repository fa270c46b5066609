/* CPython. */
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "process.h"
#include "recognize.h"
#include "tasks.h"
#include "thread_names.h"
#include "walk.h"

const SeamAdapter python_adapter = {
    .size = sizeof(SeamAdapter),
    .name = PYTHON_ADAPTER_NAME,
    .context_size = sizeof(Python),
    .recognize = python_recognize,
    .walk = python_walk,
    .name_thread = python_name_thread,
    .hook = IN_PROGRAM(python_hook),
    .language = IN_COMMAND(&python_language),
    .conventions = IN_COMMAND(&python_conventions),
    .list_tasks = IN_COMMAND(python_list_tasks),
};
