/* Tells the threads that do the program's work from those that would only dilute its shares. */
#pragma once

#include "analysis/selection.h"

typedef enum ThreadRole {
    THREAD_WORKING,
    THREAD_HELPER, /* the VM's own, which runs no script: a compiler or a collector */
    THREAD_IDLE,   /* on the wall clock, it does little but wait for work or for other threads */
    THREAD_ROLE_COUNT
} ThreadRole;

/* By ThreadId. If any thread has a cost, one that has is working. The caller frees the array. */
ThreadRole *thread_roles_compute(const Selection *selection);

/* A selection, and the part of it that the summary shows. */
typedef struct Workload {
    const Selection *whole;
    ThreadRole *roles;
    Selection working; /* without the threads that are set apart */
    bool *is_working;  /* by ThreadId */
} Workload;

void workload_init(Workload *workload, const Selection *whole);
void workload_free(Workload *workload);
