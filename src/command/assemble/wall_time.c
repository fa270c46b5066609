/*
 * Shares out each tick of the wall clock. Every thread of every process gets all of it, with one
 * exception: commands that a thread is waiting for share that thread's time, in its place.
 */
#include <sys/syscall.h>

#include "assemble/awaited_children.h"
#include "base/clock.h"
#include "base/memory.h"
#include "model/numbers.h"

typedef struct Share {
    int64_t amount;
    bool is_sample; /* a tick counts as one, however it is divided */
} Share;

/* What an awaited command gets of a tick. */
typedef struct Grant {
    LiveProcess *process;
    Share share;
} Grant;

typedef struct Wall {
    Assembly *assembly;
    Dataset dataset;
    Interner processes; /* LiveProcesses, by the process id of the first Execution */
    ARRAY(ThreadHistory *) by_start;
    size_t started; /* how many of those */
    ARRAY(ThreadHistory *) alive;
    LiveProcesses living;
    LiveProcesses awaited; /* by all threads */
    LiveProcesses found;   /* by one */
    ARRAY(Grant) grants;
    int64_t time;
    size_t tick;
    int64_t busy_time; /* in which a thread of the first process ran something that is no shell */
} Wall;

static LiveProcess *process_of(Wall *wall, const Execution *execution) {
    LiveProcess *process =
        interner_put(&wall->processes, &execution->first->process->wire.id, sizeof(WireId));
    process->first = execution->first;
    if (process->time != wall->time) {
        process->time = wall->time;
        process->histories.count = process->children.count = 0;
        process->is_awaited = false;
    }
    return process;
}

/* Lists what is alive at this tick. */
static void arrange(Wall *wall, bool is_missed) {
    while (wall->started < wall->by_start.count &&
           wall->by_start.items[wall->started]->start < wall->time) {
        ARRAY_PUSH(&wall->alive, wall->by_start.items[wall->started++]);
    }
    size_t kept = 0;
    wall->living.count = 0;
    ARRAY_EACH(each, &wall->alive) {
        ThreadHistory *history = *each;
        if (history->end < wall->time) {
            continue;
        }
        wall->alive.items[kept++] = history;
        thread_history_advance(wall->assembly, history, wall->time, is_missed);
        LiveProcess *process = process_of(wall, history->summary->execution);
        if (process->histories.count == 0) {
            ARRAY_PUSH(&wall->living, process);
        }
        if (process->histories.count == 0 && process->first->starter) {
            LiveProcess *parent = process_of(wall, process->first->starter);
            process->parent = parent;
            ARRAY_PUSH(&parent->children, process);
        }
        ARRAY_PUSH(&process->histories, history);
    }
    wall->alive.count = kept;
}

/*
 * Ticks in one wait are added up, but only for as long as a timeline can still use them. Like any
 * sample, their sum stands for the time up to it, so it has the last tick's time.
 */
static int64_t longest_entry(int64_t age) {
    enum { AT_FIRST = 20 * MILLISECOND, PARTS_OF_AGE = 200 };
    return AT_FIRST + age / PARTS_OF_AGE;
}

static void charge(Wall *wall, ThreadHistory *history, Share share) {
    const StackId stack = thread_history_stack(wall->assembly, history, wall->time, share.amount);
    const int64_t time = (wall->time - wall->assembly->options->start) / MICROSECOND * MICROSECOND;
    Entry *last =
        history->last_entry ? &wall->dataset.entries.items[history->last_entry - 1] : NULL;
    if (!stack || share.amount == 0) {
        return;
    }
    if (last && last->stack == stack && time - history->last_entry_start < longest_entry(time) &&
        (history->wait || history->is_stalled)) {
        last->time = time;
        last->value += share.amount;
        last->samples += share.is_sample;
        return;
    }
    ARRAY_PUSH(&wall->dataset.entries, (Entry){.time = time,
                                               .value = share.amount,
                                               .thread = history->summary->id,
                                               .stack = stack,
                                               .samples = share.is_sample});
    history->last_entry = wall->dataset.entries.count;
    history->last_entry_start = time;
}

/* The parts take turns at having the remainder, and at counting as the sample. */
static Share part_of(const Wall *wall, Share share, size_t index, size_t count) {
    const bool has_turn = wall->tick % count == index;
    return (Share){share.amount / (int64_t)count + (has_turn ? share.amount % (int64_t)count : 0),
                   share.is_sample && has_turn};
}

static void find_awaited(Wall *wall, const LiveProcess *process) {
    ARRAY_EACH(history, &process->histories) {
        awaited_find(&wall->assembly->naming, process, *history, &wall->found);
        (*history)->first_awaited = wall->awaited.count;
        (*history)->awaited_count = wall->found.count;
        ARRAY_EACH(child, &wall->found)
            ARRAY_PUSH(&wall->awaited, *child);
    }
}

/* Charges a thread, or the commands that it waits for. Workers have their own time. */
static void give(Wall *wall, ThreadHistory *history, Share share) {
    if (history->awaited_count == 0) {
        charge(wall, history, share);
        return;
    }
    LiveProcess *const *awaited = &wall->awaited.items[history->first_awaited];
    size_t commands = 0;
    for (size_t i = 0; i < history->awaited_count; i++) {
        commands += !process_is_worker(awaited[i]);
    }
    for (size_t i = 0, given = 0; given < commands; i++) {
        if (!process_is_worker(awaited[i])) {
            ARRAY_PUSH(&wall->grants, (Grant){awaited[i], part_of(wall, share, given++, commands)});
        }
    }
}

/* Threads that run come first. A futex is mostly a wait for another thread, and so comes last. */
typedef enum Activity { ACTIVITY_ON_FUTEX, ACTIVITY_BLOCKED, ACTIVITY_ACTIVE } Activity;

static Activity activity_of(const ThreadHistory *history) {
    return !history->wait || history->awaited_count > 0 ? ACTIVITY_ACTIVE
           : history->wait->wait->syscall == SYS_futex  ? ACTIVITY_ON_FUTEX
                                                        : ACTIVITY_BLOCKED;
}

static ThreadHistory *busiest_thread(const LiveProcess *process) {
    ThreadHistory *busiest = process->histories.items[0];
    ARRAY_EACH(history, &process->histories)
        busiest =
            (*history)->summary->sample_count > busiest->summary->sample_count ? *history : busiest;
    return busiest;
}

/* A command's idle threads would hide its work, so the most active ones have it all. */
static void share_in_command(Wall *wall, const Grant *grant) {
    const LiveProcess *process = grant->process;
    size_t counts[ACTIVITY_ACTIVE + 1] = {0};
    size_t given = 0;
    ARRAY_EACH(history, &process->histories)
        counts[activity_of(*history)]++;
    const Activity most = counts[ACTIVITY_ACTIVE] ? ACTIVITY_ACTIVE : ACTIVITY_BLOCKED;
    const bool is_first_blocked = activity_of(process->histories.items[0]) == ACTIVITY_BLOCKED;
    if (most == ACTIVITY_BLOCKED && (is_first_blocked || counts[most] == 0)) {
        charge(wall, is_first_blocked ? process->histories.items[0] : busiest_thread(process),
               grant->share);
        return;
    }
    ARRAY_EACH(history, &process->histories) {
        if (activity_of(*history) == most) {
            give(wall, *history, part_of(wall, grant->share, given++, counts[most]));
        }
    }
}

/*
 * Between two waits for a command, as when make starts its next job, the parent has not gone on
 * without it. It has once it blocks on something else, or has done some work of its own.
 */
static bool has_parent_gone_on(LiveProcess *command) {
    enum { SOME_WORK = 10 * MILLISECOND };
    bool is_running = false;
    ARRAY_EACH(history, &command->parent->histories) {
        is_running = is_running || !(*history)->wait;
        command->parents_cpu_time += (*history)->cpu_time;
    }
    command->parents_cpu_time = is_running ? command->parents_cpu_time : SOME_WORK;
    return command->parents_cpu_time >= SOME_WORK;
}

/* How much time of its own a process gets at a tick. */
static int64_t own_time(LiveProcess *process, int64_t weight) {
    if (!process->parent || process_is_worker(process)) {
        return weight;
    }
    const bool is_idle_in_pipeline = process->parent->histories.count > 0 &&
                                     process_is_foreground(process) && !process_is_at_work(process);
    if (process->is_awaited || is_idle_in_pipeline) {
        process->unpaid = process->parents_cpu_time = 0;
        return 0;
    }
    process->unpaid += weight;
    const int64_t paid = has_parent_gone_on(process) ? process->unpaid : 0;
    process->unpaid -= paid;
    return paid;
}

static bool is_busy(const LiveProcess *process) {
    ARRAY_EACH(history, &process->histories) {
        if (!(*history)->wait &&
            !execution_has((*history)->summary->execution, SEAM_RUNS_COMMANDS)) {
            return true;
        }
    }
    return false;
}

static void share_tick(Wall *wall, int64_t time, bool is_missed) {
    const int64_t weight = (time / MICROSECOND - wall->time / MICROSECOND) * MICROSECOND;
    wall->time = time;
    wall->awaited.count = 0;
    arrange(wall, is_missed);
    ARRAY_EACH(process, &wall->living)
        find_awaited(wall, *process);
    ARRAY_EACH(process, &wall->living) {
        const Share share = {own_time(*process, weight), !is_missed};
        for (size_t i = 0; share.amount > 0 && i < (*process)->histories.count; i++) {
            give(wall, (*process)->histories.items[i], share);
        }
    }
    while (wall->grants.count > 0) {
        const Grant grant = wall->grants.items[--wall->grants.count];
        share_in_command(wall, &grant);
    }
    wall->busy_time +=
        is_busy(process_of(wall, wall->assembly->tree.executions.items[0])) ? weight : 0;
}

/*
 * Where Seam itself was kept from running, the ticks that it missed are filled in. The program's
 * own records still say when its processes started and ended, and where they ran.
 */
static void share_all(Wall *wall) {
    enum { FEWEST_MISSED = 2, FEWEST_STEPS = 1000 };
    const AssembleOptions *options = wall->assembly->options;
    const int64_t *ticks = options->waits->ticks.items;
    const size_t count = options->waits->ticks.count;
    const int64_t length = count > 0 ? ticks[count - 1] - options->start : 0;
    const int64_t part = length / (int64_t)(count + FEWEST_STEPS) + 1;
    const int64_t step = MAX(part, options->period);
    for (; wall->by_start.count > 0 && wall->tick < count; wall->tick++) {
        while (ticks[wall->tick] - wall->time > FEWEST_MISSED * step) {
            share_tick(wall, wall->time + step, true);
        }
        share_tick(wall, ticks[wall->tick], false);
    }
}

static void warn_of_starvation(const Wall *wall) {
    enum { NOTICEABLE_PART = 4 };
    const AssembleOptions *options = wall->assembly->options;
    const int64_t starved = options->waits->starved_time;
    if (starved > SECOND && starved > (wall->time - options->start) / NOTICEABLE_PART) {
        NAMING_WARN(
            &wall->assembly->naming,
            "Seam itself waited for a processor for %s, so brief waits are counted with the "
            "code around them. Give it a higher priority, or a less busy machine.",
            number_time(starved).text);
    }
}

static int compare_starts(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE((*(ThreadHistory *const *)left)->start, (*(ThreadHistory *const *)right)->start);
}

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* A process that was killed has left no record. One without the recorder cannot leave any. */
static void note_own_ending(const Wall *wall, LiveProcess *process, const ThreadHistory *history) {
    const ThreadSummary *summary = history->summary;
    const Waits *waits = wall->assembly->options->waits;
    if (summary->wire->pid == summary->wire->tid && !summary->execution->next &&
        (summary->has_exited || summary->execution->last_exec)) {
        const int64_t time = summary->exit_stack ? summary->exit_start : history->end;
        const size_t count = ARRAY_COUNT_UP_TO(&waits->ticks, &time, compare_times);
        process->tick_before_exit = count > 1 ? waits->ticks.items[count - 2] : 1;
    }
}

static void prepare(Wall *wall, ThreadHistory *histories) {
    const Assembly *assembly = wall->assembly;
    for (size_t id = 1; id < assembly->profile->threads.count; id++) {
        if (histories[id].end > 0) {
            LiveProcess *process = process_of(wall, histories[id].summary->execution);
            process->end = MAX(process->end, histories[id].end);
            note_own_ending(wall, process, &histories[id]);
            ARRAY_PUSH(&wall->by_start, &histories[id]);
        }
    }
    ARRAY_SORT(&wall->by_start, compare_starts, NULL);
    ARRAY_EACH(thread, &assembly->options->waits->background) {
        const Execution *execution =
            process_tree_execution_of(&assembly->tree, assembly->capture, *thread);
        if (execution) {
            process_of(wall, execution)->is_background = true;
        }
    }
}

static void free_wall(Wall *wall) {
    INTERNER_EACH(id, &wall->processes) {
        LiveProcess *process = interner_at(&wall->processes, id);
        ARRAY_FREE(&process->histories);
        ARRAY_FREE(&process->children);
    }
    interner_free(&wall->processes);
    ARRAY_FREE(&wall->by_start);
    ARRAY_FREE(&wall->alive);
    ARRAY_FREE(&wall->living);
    ARRAY_FREE(&wall->awaited);
    ARRAY_FREE(&wall->found);
    ARRAY_FREE(&wall->grants);
}

void assembly_add_wall(Assembly *assembly) {
    Profile *profile = assembly->profile;
    Wall wall = {.assembly = assembly,
                 .dataset = {.metric = profile_add_string(profile, "wall"),
                             .unit = profile_add_string(profile, "nanoseconds")},
                 .processes = INTERNER_OF(LiveProcess),
                 .time = assembly->options->start};
    ThreadHistories histories = thread_histories_create(assembly);
    prepare(&wall, histories.by_thread);
    share_all(&wall);
    warn_of_starvation(&wall);
    thread_histories_destroy(&histories);
    ARRAY_PUSH(&profile->datasets, wall.dataset);
    /* A script that only launches a busy program should profile as that program does. */
    if (!assembly->options->is_wall_assumed ||
        2 * wall.busy_time <= wall.time - assembly->options->start) {
        profile->datasets.items[1] = profile->datasets.items[0];
        profile->datasets.items[0] = wall.dataset;
    }
    free_wall(&wall);
}
