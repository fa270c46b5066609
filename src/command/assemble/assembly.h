/* What the steps of assemble_profile share. */
#pragma once

#include "assemble/assemble.h"
#include "capture/process_tree.h"
#include "naming/layers.h"

/* What has been charged to one thread so far. */
typedef struct ThreadSummary {
    ThreadId id;
    WireId thread;
    const WireThread *wire;     /* NULL if its description was lost */
    const Execution *execution; /* likewise */
    int64_t last_seen;
    int64_t earlier_cpu_time; /* that earlier periods have had */
    bool starts_in_other_period;
    int64_t cpu_clock;
    int64_t late_time; /* the part of that which was sampled after it began to exit or to exec */
    int64_t cpu_time;  /* exact, where it has said so as it ended */
    size_t sample_count;
    StackId last_user;
    StackId last_kernel;
    bool has_called_exec; /* as the last thing that it did */
    bool has_exited;
    uint32_t
        brief_kind; /* equal for brief threads that do the same work; zero if it is not brief */
    StackId startup_stack;
    /* If it ended its process: the CPU time that the kernel then took, from when, and its stack. */
    int64_t exit_cost;
    int64_t exit_start;
    StackId exit_stack;
} ThreadSummary;

typedef struct Assembly {
    const Capture *capture;
    int64_t end;
    const AssembleOptions *options;
    Profile *profile;
    Naming naming;
    Layering layering;
    ProcessTree tree;
    RawRuntimes vms;      /* the runtimes that the VM report is to list */
    Interner summaries;   /* by WireId; each one's id here is its ThreadId */
    size_t reaped_count;  /* the processes whose parents are known to have waited for them */
    int64_t peak_objects; /* the blocks that make up the metric `peak` */
} Assembly;

ThreadSummary *assembly_thread(Assembly *assembly, WireId thread);

/* Where a thread's time goes if it has no stack. */
StackId assembly_unsampled(Assembly *assembly, const ThreadSummary *summary);

/* Adds CPU time. The entry's `time` is on the monotonic clock. */
void assembly_add_entry(Assembly *assembly, const ThreadSummary *summary, Entry entry);

/* Call it when the CPU dataset has the samples, and nothing else. */
void assembly_scale_brief_threads(Assembly *assembly);

/* A late sample weighs a whole tick, which can be more than the kernel says that it had left. */
static inline void thread_summary_remove_excess(ThreadSummary *summary, int64_t excess) {
    summary->cpu_clock -= MAX(MIN(excess, summary->late_time), 0);
}

/* Sets `exit_cost` and `exit_start` in the threads' summaries, and `reaped_count`. */
void assembly_find_exits(Assembly *assembly);

/* Each adds one dataset or table, in this order. */
void assembly_add_cpu(Assembly *assembly);
void assembly_add_wall(Assembly *assembly);
void assembly_add_tasks(Assembly *assembly);
void assembly_add_processes(Assembly *assembly);

/* The call trees, and all measures. */
void assembly_add_counted_calls(Assembly *assembly);

/* Adds several datasets, and moves that of the bytes allocated to the front. */
void assembly_add_allocations(Assembly *assembly);

/* Call it once all the datasets are there. */
void assembly_add_balances(Assembly *assembly);

/* When a thread itself ended, as far as is known. */
int64_t thread_summary_end(const ThreadSummary *summary);
