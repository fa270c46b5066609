#include "analysis/command_costs.h"

#include "base/memory.h"

static void add_up(int64_t *sum, int64_t value) {
    *sum = sum_up_to(*sum, value, INT64_MAX);
}

static void add_cost(CommandCost *sum, const CommandCost *part) {
    add_up(&sum->runs, part->runs);
    add_up(&sum->wall, part->wall);
    add_up(&sum->own_wall, part->own_wall);
    add_up(&sum->cpu, part->cpu);
    sum->longest = MAX(sum->longest, part->longest);
    if (!sum->dearest || part->dearest->cpu_time > sum->dearest->cpu_time) {
        sum->dearest = part->dearest;
    }
}

static int compare_starts(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE((*(const Process *const *)left)->start, (*(const Process *const *)right)->start);
}

/* The wall time of each process's children, by index. A pid means the latest process to have it. */
static int64_t *sum_children(const Profile *profile) {
    int64_t *walls = memory_allocate(profile->processes.count, sizeof *walls);
    Interner latest = INTERNER_OF(int64_t *);
    ARRAY(const Process *) order = {0};
    ARRAY_EACH(process, &profile->processes)
        ARRAY_PUSH(&order, process);
    ARRAY_SORT(&order, compare_starts, NULL);
    for (size_t i = 0; i < order.count; i++) {
        const Process *process = order.items[i];
        int64_t **parent = interner_get(&latest, &process->parent_pid, sizeof process->parent_pid);
        if (parent) {
            add_up(*parent, process->duration);
        }
        *(int64_t **)interner_put(&latest, &process->pid, sizeof process->pid) =
            &walls[process - profile->processes.items];
    }
    ARRAY_FREE(&order);
    interner_free(&latest);
    return walls;
}

static int compare_costs(const void *left, const void *right, void *key) {
    const CommandCost *a = left;
    const CommandCost *b = right;
    const SortKey sort = *(const SortKey *)key;
    const int order = sort == SORT_CALLS
                          ? COMPARE(b->runs, a->runs)
                          : flat_compare_costs(sort, a->cpu, a->wall, b->cpu, b->wall);
    return order ? order : strcmp(a->name, b->name);
}

CommandCosts command_costs_compute(const Profile *profile, SortKey key) {
    Interner by_name = INTERNER_OF(CommandCost);
    int64_t *children = sum_children(profile);
    ARRAY_EACH(process, &profile->processes) {
        const int64_t own = process->duration - children[process - profile->processes.items];
        CommandCost *sum = interner_put(&by_name, &process->command, sizeof(StringId));
        sum->name = profile_string(profile, process->command);
        /* A fork is called "name (fork)" or "name (subshell)". */
        sum->is_other_program =
            process->command != profile->processes.items->command && !strstr(sum->name, " (");
        add_cost(sum, &(CommandCost){.runs = 1,
                                     .wall = process->duration,
                                     .own_wall = MAX(own, 0),
                                     .longest = process->duration,
                                     .cpu = process->cpu_time,
                                     .dearest = process});
    }
    CommandCosts costs = {0};
    INTERNER_EACH(id, &by_name)
        ARRAY_PUSH(&costs, *(const CommandCost *)interner_at(&by_name, id));
    ARRAY_SORT(&costs, compare_costs, &key);
    interner_free(&by_name);
    free(children);
    return costs;
}

static int compare_own_walls(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const CommandCost *)right)->own_wall, ((const CommandCost *)left)->own_wall);
}

void command_costs_sort_by_own_wall(CommandCosts *costs) {
    ARRAY_SORT(costs, compare_own_walls, NULL);
}

CommandCost command_costs_sum(const CommandCosts *costs, size_t first) {
    CommandCost sum = {0};
    for (size_t i = first; i < costs->count; i++) {
        add_cost(&sum, &costs->items[i]);
    }
    return sum;
}
