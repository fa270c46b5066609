#include "remote/task_list.h"

#include "base/memory.h"
#include "remote/script_frames.h"

typedef struct Reader {
    SeamTaskList shown; /* first, so that its functions can find the rest */
    TaskList *list;
    Walk *walk;
    HostedProcess *hosted;
    Interner parents; /* by a task's id, as in ListedTask */
} Reader;

static void note_awaited(SeamTaskList *shown, uintptr_t id) {
    Reader *reader = (Reader *)shown;
    uint32_t *parent = interner_put(&reader->parents, &id, sizeof id);
    *parent = *parent ? *parent : reader->list->tasks.count + 1;
}

/* If the thread has gone on to other work by now, the task keeps its outermost frame alone. */
static void add_running_frames(const Reader *reader, int thread) {
    Walk *walk = reader->walk;
    if (walk->script_count == 0) {
        remote_script_add_running(walk, reader->hosted, thread);
        return;
    }
    const WireScriptFrame outermost = walk->script[walk->script_count - 1];
    remote_script_add_running(walk, reader->hosted, thread);
    while (walk->script_count > 0 &&
           walk->script[walk->script_count - 1].function != outermost.function) {
        walk->script_count--;
    }
    if (walk->script_count == 0) {
        walk->script[walk->script_count++] = outermost;
    }
}

static void add_task(SeamTaskList *shown, const SeamTask *task) {
    Reader *reader = (Reader *)shown;
    TaskList *list = reader->list;
    Walk *walk = reader->walk;
    if (task->is_running) {
        add_running_frames(reader, task->thread);
    }
    if (task->is_running && walk->script_count == 0) {
        return;
    }
    ARRAY_PUSH(&list->tasks, (ListedTask){*task, list->frames.count, walk->script_count, 0});
    for (size_t i = 0; i < walk->script_count; i++) {
        ARRAY_PUSH(&list->frames, walk->script[i]);
    }
    walk_begin_script(walk);
}

/* Tasks may await each other, or themselves. The first of each such ring loses its parent. */
static void break_cycles(TaskList *list) {
    uint32_t *walked_from = memory_allocate(list->tasks.count + 1, sizeof *walked_from);
    for (uint32_t first = 1; first <= list->tasks.count; first++) {
        uint32_t at = first;
        for (; at && !walked_from[at]; at = list->tasks.items[at - 1].parent) {
            walked_from[at] = first;
        }
        if (at && walked_from[at] == first) {
            list->tasks.items[at - 1].parent = 0;
        }
    }
    free(walked_from);
}

static void read_once(TaskList *list, Walk *walk, HostedProcess *hosted) {
    Reader reader = {{sizeof reader.shown, &walk->shown, note_awaited, add_task},
                     list,
                     walk,
                     hosted,
                     INTERNER_OF(uint32_t)};
    list->tasks.count = list->frames.count = 0;
    process_memory_snapshot(hosted->host->memory);
    walk_begin_script(walk);
    hosted_list_tasks(hosted, &reader.shown);
    ARRAY_EACH(listed, &list->tasks) {
        const uint32_t *parent =
            interner_get(&reader.parents, &listed->task.id, sizeof listed->task.id);
        listed->parent = parent ? *parent : 0;
    }
    break_cycles(list);
    interner_free(&reader.parents);
}

/* A function that is new has to be seen by two reads. */
void task_list_read(TaskList *list, Walk *walk, HostedProcess *hosted) {
    enum { MOST_READS = 3 };
    AdapterHost *host = hosted->host;
    host->may_tear = host->has_put_off = true;
    for (int i = 0; i < MOST_READS && host->has_put_off; i++) {
        host->has_put_off = false;
        read_once(list, walk, hosted);
    }
    host->may_tear = false;
    list->lacks_functions = host->has_put_off;
}

void task_list_free(TaskList *list) {
    ARRAY_FREE(&list->tasks);
    ARRAY_FREE(&list->frames);
}
