#include "assemble/awaited_children.h"

#include <sys/syscall.h>

#include "base/clock.h"

/* The members of a pipeline start within this time of each other. */
#define LONGEST_SETUP (200 * MILLISECOND)

typedef struct Search {
    const Naming *naming;
    const LiveProcess *process;
    const ThreadHistory *history;
    const Wait *wait;
    RawStackId line; /* that a shell is on, if it shows that */
    LiveProcesses *candidates;
} Search;

typedef bool Test(const Search *search, const LiveProcess *child);

bool process_is_at_work(const LiveProcess *process) {
    const NamedWait *wait = process->histories.items[0]->wait;
    return process->histories.count > 1 || process->children.count > 0 || !wait ||
           wait->wait->kind != WAIT_PIPE;
}

/* Only a fork can be in the background: a shell that uses vfork does so for simple commands. */
bool process_is_foreground(const LiveProcess *process) {
    const Execution *execution = process->first;
    return execution->starter && execution_has(execution->starter, SEAM_RUNS_COMMANDS) &&
           !(process->is_background && execution_is_forked(execution));
}

/* Keeps the candidates that pass the test, if any do, and returns whether any did. */
static bool prefer(const Search *search, Test *test) {
    LiveProcesses *candidates = search->candidates;
    size_t kept = 0;
    ARRAY_EACH(child, candidates) {
        if (test(search, *child)) {
            candidates->items[kept++] = *child;
        }
    }
    candidates->count = kept > 0 ? kept : candidates->count;
    return kept > 0;
}

static void require(const Search *search, Test *test) {
    search->candidates->count = prefer(search, test) ? search->candidates->count : 0;
}

static bool is_at_work(const Search *search, const LiveProcess *child) {
    (void)search;
    return process_is_at_work(child);
}

static bool is_foreground(const Search *search, const LiveProcess *child) {
    (void)search;
    return process_is_foreground(child);
}

static bool is_named(const Search *search, const LiveProcess *child) {
    return search->wait->child == child->first->process->wire.pid;
}

/* A shell's script frames come before its native ones. */
static RawStackId line_of(const Samples *samples, RawStackId stack) {
    while (stack && samples_node(samples, stack)->frame.kind != RAW_SCRIPT) {
        stack = samples_node(samples, stack)->parent;
    }
    return stack;
}

static bool is_same_frame(const Naming *naming, const RawFrame *left, const RawFrame *right) {
    return memcmp(left, right, sizeof *left) == 0 ||
           (left->line == right->line && naming_is_same_function(naming, left, right));
}

static bool is_same_stack(const Naming *naming, RawStackId left, RawStackId right) {
    while (left && right && left != right) {
        const RawNode *one = samples_node(&naming->samples, left);
        const RawNode *other = samples_node(&naming->samples, right);
        if (!is_same_frame(naming, &one->frame, &other->frame)) {
            return false;
        }
        left = one->parent;
        right = other->parent;
    }
    return left == right;
}

static bool is_on_line(const Search *search, const LiveProcess *child) {
    return search->line && is_same_stack(search->naming, search->line,
                                         line_of(&search->naming->samples, child->first->origin));
}

/* How many lines above `last` a command was started, in the same call and at about that time. */
static int64_t lines_above(const Naming *naming, const Execution *execution,
                           const Execution *last) {
    const RawStackId upper = line_of(&naming->samples, execution->origin);
    const RawStackId lower = line_of(&naming->samples, last->origin);
    if (!upper || !lower || llabs(last->start - execution->start) > LONGEST_SETUP) {
        return 0;
    }
    const RawNode *from = samples_node(&naming->samples, upper);
    const RawNode *to = samples_node(&naming->samples, lower);
    return naming_is_same_function(naming, &from->frame, &to->frame) &&
                   is_same_stack(naming, from->parent, to->parent)
               ? (int64_t)to->frame.line - from->frame.line
               : 0;
}

static bool is_any_at_work(const LiveProcesses *processes) {
    ARRAY_EACH(process, processes) {
        if (process_is_at_work(*process)) {
            return true;
        }
    }
    return false;
}

/*
 * A shell waits on the last line of a pipeline, which goes on upwards through the foreground
 * commands. Where all commands look like background jobs, it goes on until one is at work.
 */
static void add_upstream(const Search *search) {
    const LiveProcesses *children = &search->process->children;
    const LiveProcess *last = search->candidates->items[0];
    const bool are_marks_useful = process_is_foreground(last);
    bool has_work = is_any_at_work(search->candidates);
    for (size_t i = children->count; i-- > 0 && (are_marks_useful || !has_work);) {
        LiveProcess *child = children->items[i];
        if (process_is_foreground(child) == are_marks_useful &&
            lines_above(search->naming, child->first, last->first) > 0) {
            ARRAY_PUSH(search->candidates, child);
            has_work = process_is_at_work(child);
        }
    }
}

/* A shell waits for its foreground job. On a line that has started none, it is in `wait`. */
static void narrow_for_shell(const Search *search) {
    const WaitKind kind = search->wait->kind;
    if (prefer(search, is_on_line)) {
        prefer(search, is_foreground);
        add_upstream(search);
    } else if (kind == WAIT_CHILD && !search->line) {
        prefer(search, is_foreground);
    } else if (kind == WAIT_PIPE && !prefer(search, is_foreground)) {
        search->candidates->count *= search->process->is_background;
    } else if (kind == WAIT_SEVERAL || kind == WAIT_JOBS) {
        search->candidates->count = 0;
    }
}

static bool is_command_of_thread(const Search *search, const LiveProcess *child) {
    const RawSample *origin = samples_find(&search->naming->samples, child->first->origin_id);
    return !process_is_worker(child) && child->end <= search->process->end &&
           (!origin || origin->thread == search->history->summary->thread);
}

static int compare_wait_starts(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const NamedWait *)left)->wait->first, ((const NamedWait *)right)->wait->first);
}

/* Whether the thread will be in this same call when the child exits, and so be woken by that. */
static bool ends_this_wait(const Search *search, const LiveProcess *child) {
    const ThreadHistory *history = search->history;
    const NamedWait key = {&(Wait){.first = child->end}, .raw = 0};
    for (size_t i = ARRAY_COUNT_UP_TO(&history->waits, &key, compare_wait_starts);
         child->tick_before_exit && i-- > 0 &&
         history->waits.items[i].wait->last >= child->tick_before_exit;) {
        const NamedWait *last = &history->waits.items[i];
        if (last->wait->sp == search->wait->sp && last->wait->pc == search->wait->pc) {
            return true;
        }
    }
    return false;
}

/*
 * A server's master and a caller that reads a command's output block in the same calls. The caller
 * has started one command, which is not waiting for it in turn, and which it reads to the end.
 */
static void narrow_for_reader(const Search *search) {
    require(search, is_command_of_thread);
    search->candidates->count = search->candidates->count == 1;
    require(search, is_at_work);
    require(search, ends_this_wait);
}

static bool is_command(const Search *search, const LiveProcess *child) {
    (void)search;
    return !process_is_worker(child);
}

static void narrow(const Search *search) {
    const WaitKind kind = search->wait->kind;
    if (search->wait->child > 0) {
        require(search, is_named);
    } else if (execution_has(search->history->summary->execution, SEAM_RUNS_COMMANDS)) {
        narrow_for_shell(search);
    } else if (kind == WAIT_PIPE || kind == WAIT_SEVERAL) {
        narrow_for_reader(search);
    } else if (search->wait->syscall != SYS_wait4 && search->wait->syscall != SYS_waitid) {
        require(search, is_command); /* a master waits for any signal, and not for its workers */
    }
}

/* A shell that makes no progress while it has a foreground job is as good as waiting for that. */
static bool is_stalled_shell(const ThreadHistory *history) {
    const bool is_stopped = history->wait && history->wait->wait->is_stopped;
    return execution_has(history->summary->execution, SEAM_RUNS_COMMANDS) &&
           (history->is_stalled || is_stopped);
}

void awaited_find(const Naming *naming, const LiveProcess *process, const ThreadHistory *history,
                  LiveProcesses *awaited) {
    const bool may_await = history->wait && history->wait->wait->kind != WAIT_OTHER;
    awaited->count = 0;
    if (process->children.count == 0 || !(may_await || is_stalled_shell(history))) {
        return;
    }
    ARRAY_EACH(child, &process->children) {
        if (!(*child)->is_awaited) {
            ARRAY_PUSH(awaited, *child);
        }
    }
    Search search = {naming, process, history, .candidates = awaited};
    if (may_await) {
        search.wait = history->wait->wait;
        search.line = execution_has(history->summary->execution, SEAM_RUNS_COMMANDS)
                          ? line_of(&naming->samples, history->wait->raw)
                          : 0;
        narrow(&search);
    } else {
        require(&search, is_foreground);
        require(&search, is_at_work);
    }
    ARRAY_EACH(child, awaited)
        (*child)->is_awaited = true;
    prefer(&search, is_at_work);
}
