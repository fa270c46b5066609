/*
 * A task's C struct is in no header, and differs between releases. But in Modules/_asynciomodule.c
 * it always starts with its loop, and has the fields of TaskFields in a row. The coroutine's type
 * shows where those are.
 */
#include "tasks.h"

#include "containers.h"
#include "coroutines.h"
#include "dicts.h"
#include "greenlets.h"
#include "kit/cache.h"

typedef struct TaskFields {
    uintptr_t waiter; /* the future that it is suspended on */
    uintptr_t coroutine;
    uintptr_t name;
    uintptr_t context;
} TaskFields; /* from 3.14 on, its link in its thread's list follows */

enum { TASK_LOOP = 16, FIRST_TASK_FIELD = 96, LAST_TASK_FIELD = 192 };
enum { REFERENT = 16, INTEGER_DIGITS = 24, DIGIT_BITS = 30, WORD = sizeof(uintptr_t) };

/* They end a walk through memory that has changed. */
enum { MAX_TASKS = 1 << 20, MAX_STATES = 1 << 16, MAX_AWAITS = 256, MAX_NESTED_FUTURES = 16 };

typedef struct Lister {
    SeamTaskList *list;
    const Vm *vm;
    uintptr_t interpreter;
    uintptr_t last_loop; /* and the thread that runs it */
    int last_thread;
    bool has_tasks;
    size_t visits; /* in the search for awaited tasks */
} Lister;

static size_t size_of(const Vm *vm, uintptr_t object) {
    return field_of(vm, field_of(vm, object, OBJECT_TYPE), TYPE_BASIC_SIZE);
}

/* asyncio's Task class in Python, which nest_asyncio puts in the place of the one in C. */
static bool read_python_task(const Vm *vm, uintptr_t task, TaskFields *fields) {
    *fields = (TaskFields){.coroutine = python_attribute_find(vm, task, "_coro")};
    if (!python_is_coroutine(vm, fields->coroutine)) {
        return false;
    }
    fields->waiter = python_attribute_find(vm, task, "_fut_waiter");
    fields->name = python_attribute_find(vm, task, "_name");
    return true;
}

static bool read_c_task(const Vm *vm, uintptr_t task, TaskFields *fields) {
    const size_t size = size_of(vm, task);
    for (size_t at = FIRST_TASK_FIELD;
         at <= LAST_TASK_FIELD + (size_t)vm->python->layout.header_growth &&
         at + sizeof *fields <= size;
         at += WORD) {
        if (READ(vm->memory, task + at, fields) && python_is_coroutine(vm, fields->coroutine)) {
            return true;
        }
    }
    return false;
}

/* Returns its loop. Zero if it is no task, or one whose coroutine is not Python's own kind. */
static uintptr_t read_task(const Vm *vm, uintptr_t task, TaskFields *fields) {
    return read_c_task(vm, task, fields)        ? field_of(vm, task, TASK_LOOP)
           : read_python_task(vm, task, fields) ? python_attribute_find(vm, task, "_loop")
                                                : 0;
}

/* ---- What a task waits for ---- */

/* `object` may be a task, a list or set of them, or what `gather` returns. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is bounded */
static void add_awaited(Lister *lister, uintptr_t object, unsigned depth) {
    const Vm *vm = lister->vm;
    TaskFields fields;
    if (!object || depth > MAX_NESTED_FUTURES || ++lister->visits > MAX_TASKS) {
        return;
    }
    if (read_task(vm, object, &fields)) {
        lister->list->awaits(lister->list, fields.coroutine);
        return;
    }
    const uintptr_t children = python_attribute_find(vm, object, "_children");
    Items items = python_items_open(vm, children ? children : object);
    for (uintptr_t item; lister->visits <= MAX_TASKS && (item = python_items_next(&items));) {
        add_awaited(lister, item, depth + 1);
    }
}

/* These wait on a plain future, and have the tasks in their first argument. So has AnyIO's group.
 */
static void add_awaited_by_function(Lister *lister, const Coroutine *waiting) {
    static const struct {
        const char *function;
        const char *attribute;
    } waiters[] = {{"TaskGroup.__aexit__", "_tasks"},
                   {"TaskGroup._aexit", "_tasks"},
                   {"_wait", NULL},
                   {"wait_for", NULL}};
    for (size_t i = 0; i < COUNT(waiters); i++) {
        if (python_str_equals(lister->vm, waiting->code.texts.qualified_name,
                              waiters[i].function)) {
            const uintptr_t argument = python_coroutine_first_argument(waiting);
            add_awaited(lister,
                        waiters[i].attribute
                            ? python_attribute_find(lister->vm, argument, waiters[i].attribute)
                            : argument,
                        0);
        }
    }
}

/* Until it is asked for, a name may be only the task's number. */
static uint64_t key_of_name(const Vm *vm, uintptr_t name) {
    size_t width = 0;
    return python_is_str(vm, name) ? text_key(vm->memory, 0, python_str_text(vm, name, &width))
                                   : (uint32_t)field_of(vm, name, INTEGER_DIGITS);
}

static void add_task(Lister *lister, const TaskFields *fields, int thread) {
    const Vm *vm = lister->vm;
    Coroutine chain[MAX_AWAITS];
    size_t count = 0;
    for (uintptr_t next = fields->coroutine;
         count < MAX_AWAITS && python_coroutine_read(vm, next, &chain[count]); count++) {
        next = python_coroutine_awaited(&chain[count]);
    }
    if (count == 0) {
        return;
    }
    if (count == MAX_AWAITS) {
        seam_walk_push(lister->list->walk, 0, 0, 0, SEAM_NO_OFFSET); /* for the inner ones */
    }
    for (size_t i = count; i-- > 0;) {
        python_coroutine_push(&chain[i], lister->list->walk);
    }
    if (!chain[0].is_running) {
        add_awaited(lister, fields->waiter, 0);
        /* A future of the class in Python has a frame of its own, under the one that waits. */
        for (size_t i = count; i-- > 0 && i + 2 >= count;) {
            add_awaited_by_function(lister, &chain[i]);
        }
    }
    lister->list->add(lister->list,
                      &(SeamTask){.size = sizeof(SeamTask),
                                  .id = fields->coroutine,
                                  .state = KEY(fields->waiter, key_of_name(vm, fields->name)),
                                  .thread = thread,
                                  .is_running = chain[0].is_running});
}

/* ---- Finding the tasks ---- */

static uintptr_t first_state(const Lister *lister) {
    return word_at(lister->vm,
                   lister->interpreter + lister->vm->python->layout.interpreter_threads);
}

/* A running loop has its thread's identity: asyncio's as an int, and uvloop's in a C field. */
static bool is_run_by(const Vm *vm, uintptr_t loop, uintptr_t identity) {
    enum { LARGEST_LOOP = 2048 };
    const uintptr_t number = python_attribute_find(vm, loop, "_thread_id");
    if (number) {
        const uint64_t digits = field_of(vm, number, INTEGER_DIGITS);
        return (digits >> 32 << DIGIT_BITS | (uint32_t)digits) == identity;
    }
    const size_t size = size_of(vm, loop);
    for (size_t at = 0; at < size && at < LARGEST_LOOP; at += WORD) {
        if (word_at(vm, loop + at) == identity) {
            return true;
        }
    }
    return false;
}

/* Zero if the loop is not running. */
static int thread_of_loop(Lister *lister, uintptr_t loop) {
    const Vm *vm = lister->vm;
    if (loop != lister->last_loop) {
        uintptr_t state = first_state(lister);
        for (size_t seen = 0;
             state && !is_run_by(vm, loop, word_at(vm, state + vm->python->layout.thread_id));
             seen++) {
            state = seen < MAX_STATES ? word_at(vm, state + THREAD_NEXT) : 0;
        }
        lister->last_loop = loop;
        lister->last_thread = state ? python_state_thread(vm, state) : 0;
    }
    return lister->last_thread;
}

static void add_if_loop_runs(Lister *lister, uintptr_t task) {
    TaskFields fields;
    const uintptr_t loop = read_task(lister->vm, task, &fields);
    const int thread = loop ? thread_of_loop(lister, loop) : 0;
    if (thread) {
        lister->has_tasks = true;
        add_task(lister, &fields, thread);
    }
}

/* Up to 3.13 all are in a WeakSet, and after that those of the class in Python. */
static void list_weak_set(Lister *lister) {
    const Vm *vm = lister->vm;
    const char *name = vm->python->layout.minor <= 11 ? "_all_tasks" : "_scheduled_tasks";
    const uintptr_t set = python_global_find(vm, lister->interpreter, "asyncio.tasks", name);
    Items references = python_items_open(vm, python_attribute_find(vm, set, "data"));
    for (uintptr_t reference; (reference = python_items_next(&references));) {
        add_if_loop_runs(lister, field_of(vm, reference, REFERENT));
    }
}

/* A link is a task's last field, but for a thread's id in a free-threaded build. */
static uintptr_t task_of_link(const Lister *lister, uintptr_t link) {
    const uintptr_t class = python_global_find(lister->vm, lister->interpreter, "_asyncio", "Task");
    return link + (lister->vm->python->layout.header_growth ? 3 : 2) * WORD -
           field_of(lister->vm, class, TYPE_BASIC_SIZE);
}

static void list_threads_tasks(Lister *lister) {
    const Vm *vm = lister->vm;
    const uintptr_t task_from_link = task_of_link(lister, 0);
    uintptr_t state = first_state(lister);
    for (size_t seen = 0; state && seen < MAX_STATES; seen++) {
        const uintptr_t head = state + vm->python->layout.thread_tasks;
        uintptr_t link = word_at(vm, head);
        LoopCheck loop = {0};
        for (size_t i = 0; link && link != head && i < MAX_TASKS && !is_looping(&loop, link); i++) {
            const uintptr_t next = word_at(vm, link);
            add_if_loop_runs(lister, link + task_from_link);
            link = next;
        }
        state = word_at(vm, state + THREAD_NEXT);
    }
}

/* Beside asyncio's tasks, greenlets only stand in for those, as in SQLAlchemy. */
static void list_greenlets(const Lister *lister) {
    uintptr_t state = lister->has_tasks ? 0 : first_state(lister);
    for (size_t seen = 0; lister->vm->python->greenlet_slots && state && seen < MAX_STATES;
         seen++) {
        python_list_greenlets(lister->list, lister->vm, state);
        state = word_at(lister->vm, state + THREAD_NEXT);
    }
}

void python_list_tasks(SeamTaskList *list, void *context) {
    const Vm *vm = &(Vm){list->walk->memory, context};
    const Layout *layout = &vm->python->layout;
    uintptr_t interpreter = word_at(vm, vm->python->runtime + layout->runtime_interpreters);
    for (size_t seen = 0; interpreter && seen < MAX_STATES; seen++) {
        Lister lister = {.list = list, .vm = vm, .interpreter = interpreter};
        if (layout->thread_tasks) {
            list_threads_tasks(&lister);
        }
        list_weak_set(&lister);
        list_greenlets(&lister);
        interpreter = word_at(vm, interpreter + layout->interpreter_next);
    }
}
