/* The tasks that another process has at one moment, as its adapters list them. */
#pragma once

#include "api/walk.h"
#include "remote/adapter_host.h"

typedef struct ListedTask {
    SeamTask task;
    size_t first_frame; /* in TaskList.frames, innermost first */
    size_t frame_count;
    uint32_t parent; /* the index of the first task that awaits it, plus one */
} ListedTask;

typedef struct TaskList {
    ARRAY(ListedTask) tasks;
    ARRAY(WireScriptFrame) frames;
    bool lacks_functions; /* their definitions were put off, so another read would have more */
} TaskList;

/* Fills `list` anew. `walk` has been begun on the process, and has one blank native frame. */
void task_list_read(TaskList *list, Walk *walk, HostedProcess *hosted);

void task_list_free(TaskList *list);
