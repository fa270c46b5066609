/* Tells the threads that do the program's work from those that would only dilute its shares. */
#pragma once

#include "analysis/selection.h"

typedef enum ThreadRole {
    THREAD_WORKING,
    THREAD_HELPER, /* the VM's own, which runs no script: a compiler or a collector */
    THREAD_IDLE,   /* on the wall clock, it does little but wait for work or for other threads */
    THREAD_ROLE_COUNT
} ThreadRole;

/* A selection, and the part of it that the summary shows. */
typedef struct Workload {
    const Selection *whole;
    ThreadRole *roles;  /* by ThreadId */
    Selection working;  /* without the threads and tasks that are set apart */
    bool has_any_apart; /* if not, `working` shares the tables of `whole` */
    bool *is_working;   /* by ThreadId */
    bool *is_idle_task; /* by StackId, or NULL */
    bool *is_dropped;   /* those, and what the filter drops */
} Workload;

void workload_init(Workload *workload, const Selection *whole);
void workload_free(Workload *workload);

/*
 * On the wall clock, an async program's threads show little but its event loop. If that is so, this
 * makes `tasks` the same selection of the metric `task`, unless the user has named a metric. Free
 * it with selection_free_derived.
 */
bool workload_derive_tasks(const Workload *workload, Selection *tasks);
