#include "capture/process_tree.h"

#include "base/file.h"

typedef struct Matcher {
    Family *family;
    Capture *capture;
    Interner latest; /* from a pid to its Run so far */
} Matcher;

static Run *run_of_process(const Family *family, WireId process) {
    return interner_get(&family->by_process, &process, sizeof process);
}

Run *family_run_of(const Family *family, const Capture *capture, WireId thread) {
    const RawProcess *process = capture_process_of(capture, thread);
    return process ? run_of_process(family, process->wire.id) : NULL;
}

static int compare_runs(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE((*(Run *const *)left)->process->wire.id,
                   (*(Run *const *)right)->process->wire.id);
}

/* Those that do not know their pid go by their caller, and so stay out of the others' way. */
static int compare_execs(const void *left, const void *right, void *context) {
    (void)context;
    const WireExec *a = &((const RawExec *)left)->wire;
    const WireExec *b = &((const RawExec *)right)->wire;
    if (a->pid != b->pid) {
        return COMPARE(a->pid, b->pid);
    }
    return !a->pid && a->process != b->process ? COMPARE(a->process, b->process)
                                               : COMPARE(a->time, b->time);
}

/* The last one that is like `wanted` and no later, if it has neither failed nor been matched. */
static RawExec *find_exec(const Capture *capture, WireExec wanted) {
    const size_t count =
        ARRAY_COUNT_UP_TO(&capture->execs, &(RawExec){.wire = wanted}, compare_execs);
    RawExec *found = count > 0 ? &capture->execs.items[count - 1] : NULL;
    return found && found->wire.pid == wanted.pid && !found->is_matched &&
                   (wanted.pid || found->wire.process == wanted.process) &&
                   found->wire.start != WIRE_START_FAILED
               ? found
               : NULL;
}

static Run *latest_of(const Matcher *matcher, int32_t pid) {
    Run *const *run = interner_get(&matcher->latest, &pid, sizeof pid);
    return run ? *run : NULL;
}

static Run *earlier(const Matcher *matcher, const Run *run, WireId process) {
    return process < run->process->wire.id ? run_of_process(matcher->family, process) : NULL;
}

static void match_exec(const Matcher *matcher, Run *run) {
    const WireProcess *wire = &run->process->wire;
    Run *parent = latest_of(matcher, wire->parent_pid);
    RawExec *exec = find_exec(matcher->capture, (WireExec){.pid = wire->pid, .time = wire->time});
    if (!exec && parent) {
        exec = find_exec(matcher->capture,
                         (WireExec){.process = parent->process->wire.id, .time = wire->time});
    }
    run->starter = exec ? earlier(matcher, run, exec->wire.process) : parent;
    if (!exec || !run->starter) {
        return;
    }
    exec->is_matched = true;
    run->name = exec->name;
    run->is_script = exec->is_script;
    run->start = exec->wire.time;
    run->origin_id = exec->wire.stack;
    if (run->starter->process->wire.pid == wire->pid) {
        run->first = run->starter->first;
        run->starter->next = run;
        run->starter->last_exec = exec;
    }
}

static void match(Matcher *matcher, Run *run) {
    const WireProcess *wire = &run->process->wire;
    run->first = run;
    run->start = wire->time;
    run->is_shell = run->process->is_shell;
    if (run_is_forked(run)) {
        run->starter = earlier(matcher, run, wire->forked_from);
        run->origin_id = wire->fork_stack;
        run->name = run->starter ? run->starter->name : 0;
        run->is_shell = run->is_shell || (run->starter && run->starter->is_shell);
    } else {
        match_exec(matcher, run);
    }
    if (run->starter && run->starter->next != run) {
        run->starter->has_children = true;
    }
    *(Run **)interner_put(&matcher->latest, &wire->pid, sizeof wire->pid) = run;
}

/* A program whose start nobody saw goes by the kernel's name for it. */
static void name_by_threads(const Family *family, Capture *capture) {
    INTERNER_EACH(id, &capture->threads) {
        const WireThread *thread = &((const RawThread *)interner_at(&capture->threads, id))->wire;
        Run *run = thread->pid == thread->tid ? family_run_of(family, capture, thread->id) : NULL;
        if (run && (!run->name || !*(const char *)interner_key(&capture->strings, run->name))) {
            run->name = interner_add_string(&capture->strings, thread->name);
        }
    }
}

static void match_all(Family *family, Capture *capture, const char *command) {
    Matcher matcher = {family, capture, INTERNER_OF(Run *)};
    ARRAY_SORT(&capture->execs, compare_execs, NULL);
    if (family->runs.count > 0 && command) {
        family->runs.items[0]->name = interner_add_string(&capture->strings, path_base(command));
        family->runs.items[0]->is_script = capture->is_command_a_script;
    }
    ARRAY_EACH(run, &family->runs)
        match(&matcher, *run);
    ARRAY_EACH(exec, &capture->execs) {
        Run *run = run_of_process(family, exec->wire.process);
        if (run && !run->next && run->process->wire.pid == exec->wire.pid) {
            run->last_exec = exec->wire.start == WIRE_START_EXEC ? exec : NULL;
        }
    }
    name_by_threads(family, capture);
    interner_free(&matcher.latest);
}

void family_build(Family *family, Capture *capture, const char *command) {
    *family = (Family){.by_process = INTERNER_OF(Run)};
    INTERNER_EACH(id, &capture->processes) {
        const RawProcess *process = interner_at(&capture->processes, id);
        if (process->wire.id) {
            Run *run = interner_put(&family->by_process, &process->wire.id, sizeof(WireId));
            run->process = process;
            ARRAY_PUSH(&family->runs, run);
        }
    }
    ARRAY_SORT(&family->runs, compare_runs, NULL);
    match_all(family, capture, command);
    ARRAY_EACH(sample, &capture->samples) {
        Run *run = family_run_of(family, capture, sample->thread);
        if (run) {
            ARRAY_PUSH(&run->stacks, sample);
            run->has_samples = run->has_samples || !sample->id;
        }
    }
}

void family_free(Family *family) {
    ARRAY_EACH(run, &family->runs)
        ARRAY_FREE(&(*run)->stacks);
    ARRAY_FREE(&family->runs);
    interner_free(&family->by_process);
}
