/* What the steps of assemble_profile share. */
#pragma once

#include "collect/assemble.h"
#include "collect/family.h"
#include "collect/layering.h"

/* What has been charged to one thread so far. */
typedef struct Account {
    ThreadId id;
    WireId thread;
    const WireThread *wire; /* NULL if its description was lost */
    const Run *run;         /* likewise */
    int64_t cpu_clock;
    int64_t cpu_time; /* exact, where it has said so as it ended */
    size_t sample_count;
    StackId last_user;
    StackId last_kernel;
    bool has_called_exec; /* as the last thing that it did */
    bool has_exited;
} Account;

typedef struct Assembly {
    Capture *capture;
    const AssembleOptions *options;
    Profile *profile;
    Naming naming;
    Layering layering;
    Family family;
    Interner accounts;    /* by WireId; each one's id here is its ThreadId */
    int64_t peak_objects; /* the blocks that make up the metric `peak` */
} Assembly;

Account *assembly_account(Assembly *assembly, WireId thread);

#define UNSAMPLED "(unsampled)"

/* Where a thread's time goes if it has no stack. */
StackId assembly_unsampled(Assembly *assembly, const Account *account);

/* Each adds one dataset or table, in this order. */
void assembly_add_cpu(Assembly *assembly);
void assembly_add_wall(Assembly *assembly);
void assembly_add_processes(Assembly *assembly);

/* Adds several datasets, and moves that of the bytes allocated to the front. */
void assembly_add_allocations(Assembly *assembly);

/* Call it once all the datasets are there. */
void assembly_add_balances(Assembly *assembly);

/* When a thread's own life ended, as far as is known. */
int64_t assembly_end_of(const Assembly *assembly, const Account *account);
