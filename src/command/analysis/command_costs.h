/* The runs of each command, added up. */
#pragma once

#include "analysis/flat.h"

typedef struct CommandCost {
    const char *name;
    int64_t runs;
    int64_t wall;
    int64_t own_wall; /* without that of its children */
    int64_t longest;
    int64_t cpu;
    const Process *dearest; /* the run that took most CPU time */
    bool is_other_program;  /* it is neither the first process's command, nor a fork */
} CommandCost;

typedef ARRAY(CommandCost) CommandCosts;

/* SORT_SELF goes by CPU time, SORT_TOTAL by wall time and SORT_CALLS by runs. The caller frees it.
 */
CommandCosts command_costs_compute(const Profile *profile, SortKey key);

void command_costs_sort_by_own_wall(CommandCosts *costs);

/* The sum of the commands from an index on. It has no name. */
CommandCost command_costs_sum(const CommandCosts *costs, size_t first);
