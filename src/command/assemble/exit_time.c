/*
 * The kernel frees a process's memory after its last sample, which for a large heap or a brief
 * process is a good part of its time. It is what the parent is told, less what the process knew.
 */
#include "assemble/assembly.h"

typedef ARRAY(WireExit) Exits;

typedef struct Ending {
    const WireExit *exit;
    const WireExit *reaping;
    int64_t sampled; /* since its exit began, in the destructors that come after the recorder's */
    int64_t start;   /* of what is left */
} Ending;

static int compare_exits(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const WireExit *)left)->time, ((const WireExit *)right)->time);
}

static void pair_exits(Assembly *assembly, const Exits *exits, Interner *by_process) {
    Interner by_pids = INTERNER_OF(const WireExit *);

    ARRAY_EACH(each, exits) {
        const int32_t pids[] = {each->pid, each->parent_pid};
        const WireExit **exit = interner_put(&by_pids, pids, sizeof pids);
        const ThreadSummary *summary =
            *exit && !each->thread
                ? interner_get(&assembly->summaries, &(*exit)->thread, sizeof(WireId))
                : NULL;
        if (summary && summary->execution) {
            *(Ending *)interner_put(by_process, &summary->execution->process->wire.id,
                                    sizeof(WireId)) = (Ending){*exit, each, .start = (*exit)->time};
        }
        *exit = each->thread ? each : NULL;
    }
    interner_free(&by_pids);
}

static void subtract_late_samples(Assembly *assembly, const Interner *by_process) {
    ARRAY_EACH(sample, &assembly->naming.samples.all) {
        const Execution *execution =
            sample->id ? NULL : assembly_thread(assembly, sample->thread)->execution;
        Ending *ending =
            execution ? interner_get(by_process, &execution->process->wire.id, sizeof(WireId))
                      : NULL;
        if (ending && sample->time > ending->exit->time) {
            ending->sampled += sample->weight;
            ending->start = MAX(ending->start, sample->time);
        }
    }
}

void assembly_find_exits(Assembly *assembly) {
    Interner by_process = INTERNER_OF(Ending);
    Exits exits = {0};
    ARRAY_EACH(exit, &assembly->capture->processes.exits) {
        if (exit->time <= assembly->end) {
            ARRAY_PUSH(&exits, *exit);
        }
    }
    ARRAY_SORT(&exits, compare_exits, NULL);
    pair_exits(assembly, &exits, &by_process);
    subtract_late_samples(assembly, &by_process);
    assembly->reaped_count = interner_count(&by_process);
    INTERNER_EACH(id, &by_process) {
        const Ending *ending = interner_at(&by_process, id);
        const int64_t cost = ending->reaping->cpu_time - ending->exit->cpu_time - ending->sampled;
        const int64_t room = ending->reaping->time - ending->start;
        ThreadSummary *summary = assembly_thread(assembly, ending->exit->thread);
        if (cost > 0 && room > 0) {
            summary->exit_start = ending->start;
            summary->exit_cost = MIN(cost, room);
        }
        thread_summary_remove_excess(summary, -cost);
    }
    interner_free(&by_process);
    ARRAY_FREE(&exits);
}
