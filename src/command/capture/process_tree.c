#include "capture/process_tree.h"

#include "base/file.h"

typedef struct Matcher {
    ProcessTree *tree;
    ARRAY(const RawExec *) execs; /* in the order of compare_execs */
    Interner matched;             /* their addresses */
    Interner latest;              /* from a pid to its Execution so far */
} Matcher;

static Execution *execution_of_process(const ProcessTree *tree, WireId process) {
    return interner_get(&tree->by_process, &process, sizeof process);
}

Execution *process_tree_execution_of(const ProcessTree *tree, const Capture *capture,
                                     WireId thread) {
    const RawProcess *process = capture_process_of(capture, thread);
    return process ? execution_of_process(tree, process->wire.id) : NULL;
}

static int compare_executions(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE((*(Execution *const *)left)->process->wire.id,
                   (*(Execution *const *)right)->process->wire.id);
}

/* Those that do not know their pid go by their caller, and so stay out of the others' way. */
static int compare_execs(const void *left, const void *right, void *context) {
    (void)context;
    const WireExec *a = &(*(const RawExec *const *)left)->wire;
    const WireExec *b = &(*(const RawExec *const *)right)->wire;
    if (a->pid != b->pid) {
        return COMPARE(a->pid, b->pid);
    }
    return !a->pid && a->process != b->process ? COMPARE(a->process, b->process)
                                               : COMPARE(a->time, b->time);
}

/* The last one that is like `wanted` and no later, if it has neither failed nor been matched. */
static const RawExec *find_exec(const Matcher *matcher, WireExec wanted) {
    const RawExec *key = &(RawExec){.wire = wanted};
    const RawExec *const *execs = matcher->execs.items;
    const size_t count = execs ? ARRAY_COUNT_UP_TO(&matcher->execs, &key, compare_execs) : 0;
    const RawExec *found = count > 0 ? execs[count - 1] : NULL;
    return found && found->wire.pid == wanted.pid &&
                   !interner_find(&matcher->matched, &found, sizeof found) &&
                   (wanted.pid || found->wire.process == wanted.process) &&
                   found->wire.start != WIRE_START_FAILED
               ? found
               : NULL;
}

uint32_t process_tree_name(ProcessTree *tree, const char *path) {
    return interner_add_string(&tree->names, path_base(path));
}

static Execution *latest_of(const Matcher *matcher, int32_t pid) {
    Execution *const *execution = interner_get(&matcher->latest, &pid, sizeof pid);
    return execution ? *execution : NULL;
}

static Execution *earlier(const Matcher *matcher, const Execution *execution, WireId process) {
    return process < execution->process->wire.id ? execution_of_process(matcher->tree, process)
                                                 : NULL;
}

static void match_exec(Matcher *matcher, Execution *execution) {
    const WireProcess *wire = &execution->process->wire;
    Execution *parent = latest_of(matcher, wire->parent_pid);
    const RawExec *exec = find_exec(matcher, (WireExec){.pid = wire->pid, .time = wire->time});
    if (!exec && parent) {
        exec =
            find_exec(matcher, (WireExec){.process = parent->process->wire.id, .time = wire->time});
    }
    execution->starter = exec ? earlier(matcher, execution, exec->wire.process) : parent;
    if (!exec || !execution->starter) {
        return;
    }
    interner_add(&matcher->matched, &exec, sizeof exec);
    execution->name = process_tree_name(matcher->tree, exec->program);
    execution->is_script = exec->is_script;
    execution->start = exec->wire.time;
    execution->origin_id = exec->wire.stack;
    if (execution->starter->process->wire.pid == wire->pid) {
        execution->first = execution->starter->first;
        execution->starter->next = execution;
        execution->starter->last_exec = exec;
    }
}

static void match(Matcher *matcher, Execution *execution) {
    const WireProcess *wire = &execution->process->wire;
    execution->first = execution;
    execution->start = wire->time;
    execution->capabilities = execution->process->capabilities;
    if (execution_is_forked(execution)) {
        execution->starter = earlier(matcher, execution, wire->forked_from);
        execution->origin_id = wire->fork_stack;
        execution->name = execution->starter ? execution->starter->name : 0;
        execution->capabilities |= execution->starter ? execution->starter->capabilities : 0;
    } else {
        match_exec(matcher, execution);
    }
    if (execution->starter && execution->starter->next != execution) {
        execution->starter->has_children = true;
    }
    *(Execution **)interner_put(&matcher->latest, &wire->pid, sizeof wire->pid) = execution;
}

/* A program whose start nobody saw goes by the kernel's name for it. */
static void name_by_threads(ProcessTree *tree, const Capture *capture) {
    INTERNER_EACH(id, &capture->processes.threads) {
        const WireThread *thread =
            &((const RawThread *)interner_at(&capture->processes.threads, id))->wire;
        Execution *execution = thread->pid == thread->tid
                                   ? process_tree_execution_of(tree, capture, thread->id)
                                   : NULL;
        if (execution &&
            (!execution->name || !*(const char *)interner_key(&tree->names, execution->name))) {
            execution->name = interner_add_string(&tree->names, thread->name);
        }
    }
}

static void match_all(ProcessTree *tree, const Capture *capture) {
    Matcher matcher = {tree, .latest = INTERNER_OF(Execution *)};
    ARRAY_EACH(exec, &capture->processes.execs)
        ARRAY_PUSH(&matcher.execs, exec);
    ARRAY_SORT(&matcher.execs, compare_execs, NULL);
    ARRAY_EACH(execution, &tree->executions)
        match(&matcher, *execution);
    ARRAY_EACH(each, &matcher.execs) {
        const RawExec *exec = *each;
        Execution *execution = execution_of_process(tree, exec->wire.process);
        if (execution && !execution->next && execution->process->wire.pid == exec->wire.pid) {
            execution->last_exec = exec->wire.start == WIRE_START_EXEC ? exec : NULL;
        }
    }
    name_by_threads(tree, capture);
    interner_free(&matcher.latest);
    interner_free(&matcher.matched);
    ARRAY_FREE(&matcher.execs);
}

void process_tree_build(ProcessTree *tree, const Capture *capture, const char *command,
                        bool is_script) {
    *tree = (ProcessTree){.by_process = INTERNER_OF(Execution)};
    INTERNER_EACH(id, &capture->processes.all) {
        const RawProcess *process = interner_at(&capture->processes.all, id);
        if (process->wire.id) {
            Execution *execution =
                interner_put(&tree->by_process, &process->wire.id, sizeof(WireId));
            execution->process = process;
            ARRAY_PUSH(&tree->executions, execution);
        }
    }
    ARRAY_SORT(&tree->executions, compare_executions, NULL);
    if (tree->executions.count > 0 && command) {
        tree->executions.items[0]->name = process_tree_name(tree, command);
        tree->executions.items[0]->is_script = is_script;
    }
    match_all(tree, capture);
}

void process_tree_free(ProcessTree *tree) {
    ARRAY_EACH(execution, &tree->executions)
        ARRAY_FREE(&(*execution)->stacks);
    ARRAY_FREE(&tree->executions);
    interner_free(&tree->by_process);
    interner_free(&tree->names);
}
