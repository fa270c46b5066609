#include "remote/task_sampler.h"

#include "base/clock.h"
#include "base/memory.h"

/* How often to look in a process that has had no tasks. */
#define FIRST_TASK_POLL (5 * MILLISECOND)

#define LONG_REST (50 * MILLISECOND)

enum { TIME_PER_WORK = 5, DEEPEST_PARENT = 64 };

/* A task that is charged: one that awaits no other, since those stand in its place. */
typedef struct Charged {
    TaskPlace place;
    uint64_t state;
    int64_t since; /* when it was first seen in that state and place */
    bool has_parent;
} Charged;

typedef struct TaskProcess {
    Interner charged; /* by the task's id */
    int64_t last_listing;
    bool is_known;
    Interner inherited; /* the tasks that it had when it was first listed, if it is a fork */
    uint64_t waits;     /* a key of its threads' waits then, or zero if one was running */
} TaskProcess;

/* The threads of one process. */
typedef struct Threads {
    const TaskThread *first;
    const TaskThread *end;
} Threads;

void task_sampler_init(TaskSampler *sampler, Capture *capture, WireHeader *header, Remote *remote) {
    *sampler = (TaskSampler){.capture = capture,
                             .header = header,
                             .remote = remote,
                             .processes = INTERNER_OF(TaskProcess),
                             .stacks = INTERNER_OF(WireId)};
}

static void free_process(TaskProcess *process) {
    interner_free(&process->charged);
    interner_free(&process->inherited);
}

void task_sampler_forget(TaskSampler *sampler) {
    Interner kept = INTERNER_OF(TaskProcess);
    INTERNER_EACH(index, &sampler->processes) {
        const WireId id = ids_at(&sampler->processes, index);
        TaskProcess *process = interner_at(&sampler->processes, index);
        if (!capture_process(sampler->capture, id)) {
            free_process(process);
            continue;
        }
        process->waits = 0; /* so that it is listed again, which makes its stacks again */
        INTERNER_EACH(task, &process->charged)
            ((Charged *)interner_at(&process->charged, task))->since = process->last_listing;
        *(TaskProcess *)ids_put(&kept, id) = *process;
    }
    interner_free(&sampler->processes);
    sampler->processes = kept;
    interner_free(&sampler->stacks);
    sampler->stacks = INTERNER_OF(WireId);
}

void task_sampler_free(TaskSampler *sampler) {
    INTERNER_EACH(id, &sampler->processes)
        free_process(interner_at(&sampler->processes, id));
    interner_free(&sampler->processes);
    interner_free(&sampler->stacks);
    task_list_free(&sampler->list);
}

bool task_sampler_wants(const TaskSampler *sampler, WireId id) {
    const RawProcess *process = capture_process(sampler->capture, id);
    while (process && !(process->capabilities & SEAM_HAS_TASKS)) {
        process = capture_process(sampler->capture, process->wire.forked_from);
    }
    return process != NULL;
}

/* ---- Stacks ---- */

/* Zero for a thread that is too new to be known. */
static WireId find_thread(Threads threads, int tid) {
    for (const TaskThread *thread = threads.first; thread < threads.end; thread++) {
        if (thread->own_tid == tid) {
            return thread->remote.thread;
        }
    }
    return 0;
}

static WireId intern_stack(TaskSampler *sampler, const ListedTask *task, WireId thread,
                           WireId parent) {
    struct {
        WireNativeFrame blank;
        WireScriptFrame script[WIRE_MAX_FRAMES];
    } frames;
    const size_t size = task->frame_count * sizeof *frames.script;
    if (size > 0) {
        memcpy(frames.script, sampler->list.frames.items + task->first_frame, size);
    }
    frames.blank = (WireNativeFrame){.module = thread, .function_offset = parent}; /* for the key */
    WireId *id = interner_put(&sampler->stacks, &frames, sizeof frames.blank + size);
    if (!*id) {
        *id = atomic_fetch_add(&sampler->header->last_id, 1) + 1;
        frames.blank = (WireNativeFrame){0};
        const WireSample sample = {.thread = thread,
                                   .time = clock_now(CLOCK_MONOTONIC),
                                   .native_count = 1,
                                   .script_count = task->frame_count,
                                   .whole = true};
        capture_add_sample(sampler->capture, *id, &sample, &frames.blank,
                           (WireLinks){.parent = parent});
    }
    return *id;
}

/* `stacks` has those that are known, by index. A chain of parents that is too long is cut. */
static WireId find_stack(TaskSampler *sampler, Threads threads, WireId *stacks, size_t index) {
    const ListedTask *tasks = sampler->list.tasks.items;
    size_t chain[DEEPEST_PARENT];
    size_t length = 0;
    size_t next = index + 1;
    for (; next && !stacks[next - 1] && length < DEEPEST_PARENT; next = tasks[next - 1].parent) {
        chain[length++] = next - 1;
    }
    for (WireId parent = next ? stacks[next - 1] : 0; length-- > 0;) {
        const ListedTask *task = &tasks[chain[length]];
        parent = stacks[chain[length]] =
            intern_stack(sampler, task, find_thread(threads, task->task.thread), parent);
    }
    return stacks[index];
}

/* ---- Listing ---- */

static bool goes_on(const Charged *before, const Charged *after) {
    return before && after && !after->place.is_running && before->state == after->state &&
           before->place.stack == after->place.stack;
}

static void note_long_waits(TaskSampler *sampler, const TaskProcess *process,
                            const Interner *next) {
    TaskLog *log = &sampler->capture->period.tasks;
    INTERNER_EACH(id, &process->charged) {
        const Charged *task = interner_at(&process->charged, id);
        const int64_t length = process->last_listing - task->since;
        if (!task->has_parent && task_log_is_long(log, length) &&
            !goes_on(task,
                     interner_get(next, interner_key(&process->charged, id), sizeof(uintptr_t)))) {
            ARRAY_PUSH(&log->long_waits, (LongWait){task->place.stack, length});
        }
    }
}

/*
 * A process that a running task has forked has a copy of all that loop's tasks, which never go on.
 * They are those that it has at its first listing, for as long as each stays as it was.
 */
static void note_inherited(TaskSampler *sampler, TaskProcess *process, WireId id) {
    const RawProcess *raw = capture_process(sampler->capture, id);
    const TaskProcess *parent = raw ? ids_get(&sampler->processes, raw->wire.forked_from) : NULL;
    if (!process->is_known && parent && interner_count(&parent->charged) > 0) {
        ARRAY_EACH(listed, &sampler->list.tasks)
            interner_add(&process->inherited, (uint64_t[]){listed->task.id, listed->task.state},
                         2 * sizeof(uint64_t));
    }
    process->is_known = true;
}

static bool is_inherited(const TaskProcess *process, const SeamTask *task) {
    return interner_find(&process->inherited, (uint64_t[]){task->id, task->state},
                         2 * sizeof(uint64_t));
}

static void list_anew(TaskSampler *sampler, TaskProcess *process, Threads threads) {
    remote_list_tasks(sampler->remote, &threads.first->remote, &sampler->list);
    note_inherited(sampler, process, threads.first->remote.process);
    const size_t count = sampler->list.tasks.count;
    WireId *stacks = memory_allocate(count, sizeof *stacks);
    bool *is_parent = memory_allocate(count + 1, sizeof *is_parent);
    Interner next = INTERNER_OF(Charged);
    ARRAY_EACH(task, &sampler->list.tasks)
        is_parent[task->parent] = true;
    for (size_t i = 0; i < count; i++) {
        const ListedTask *listed = &sampler->list.tasks.items[i];
        const SeamTask *task = &listed->task;
        const WireId thread = find_thread(threads, task->thread);
        if (thread && !is_parent[i + 1] && !is_inherited(process, task)) {
            const Charged *before = interner_get(&process->charged, &task->id, sizeof task->id);
            Charged *after = interner_put(&next, &task->id, sizeof task->id);
            *after = (Charged){{thread, find_stack(sampler, threads, stacks, i), task->is_running},
                               task->state,
                               process->last_listing,
                               listed->parent != 0};
            after->since = goes_on(before, after) ? before->since : after->since;
        }
    }
    note_long_waits(sampler, process, &next);
    interner_free(&process->charged);
    process->charged = next;
    free(is_parent);
    free(stacks);
}

static uint64_t key_of_waits(Threads threads) {
    uint64_t key = 1;
    for (const TaskThread *thread = threads.first; key && thread < threads.end; thread++) {
        key = thread->wait ? seam_key_add(key, thread->wait) : 0;
    }
    return key;
}

static void sample_process(TaskSampler *sampler, Threads threads, int64_t now) {
    TaskLog *log = &sampler->capture->period.tasks;
    TaskProcess *process = ids_put(&sampler->processes, threads.first->remote.process);
    process->last_listing = process->last_listing ? process->last_listing : now;
    const int64_t length = now - process->last_listing;
    const uint64_t waits = key_of_waits(threads);
    if (interner_count(&process->charged) == 0 && length < FIRST_TASK_POLL) {
        return;
    }
    /* Nothing can have changed while all its threads stayed blocked. */
    if (!waits || waits != process->waits) {
        list_anew(sampler, process, threads);
        process->waits = sampler->list.lacks_functions ? 0 : waits;
    }
    process->last_listing = now;
    const size_t count = interner_count(&process->charged);
    INTERNER_EACH(id, &process->charged)
        task_log_add(log, ((const Charged *)interner_at(&process->charged, id))->place, now,
                     length);
    if (count > 0 && sampler->last_rest > LONG_REST) {
        log->late_count++;
        log->late_time += length;
    }
    log->most_tasks = count > log->most_tasks ? count : log->most_tasks;
}

static int compare_threads(const void *left, const void *right, void *context) {
    (void)context;
    const RemoteThread *a = left;
    const RemoteThread *b = right;
    return a->process != b->process ? COMPARE(a->process, b->process)
                                    : COMPARE(a->thread, b->thread);
}

void task_sampler_tick(TaskSampler *sampler, TaskThreads *threads, int64_t now) {
    const int64_t cpu_before = clock_now(CLOCK_THREAD_CPUTIME_ID);
    ARRAY_SORT(threads, compare_threads, NULL);
    for (size_t first = 0, end = 0; first < threads->count; first = end) {
        while (end < threads->count &&
               threads->items[end].remote.process == threads->items[first].remote.process) {
            end++;
        }
        sample_process(sampler, (Threads){threads->items + first, threads->items + end}, now);
    }
    sampler->last_rest = TIME_PER_WORK * (clock_now(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
    sampler->next_tick = now + sampler->last_rest;
}

void task_sampler_settle(TaskSampler *sampler) {
    INTERNER_EACH(id, &sampler->processes)
        note_long_waits(sampler, interner_at(&sampler->processes, id), &(Interner){0});
}
