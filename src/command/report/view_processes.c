/* One row for each command that ran. */
#include "report/views.h"

enum { NAME, RUNS, WALL, AVERAGE, LONGEST, CPU, CPU_SHARE };

static const TableColumn columns[] = {
    {"command", "command", COLUMN_NAME, 0},   {"runs", "runs", COLUMN_COUNT, 0},
    {"wall", "wall", COLUMN_AMOUNT, 0},       {"average", "average", COLUMN_AMOUNT, 2},
    {"longest", "longest", COLUMN_AMOUNT, 3}, {"cpu", "CPU", COLUMN_AMOUNT, 0},
    {"cpu_percent", "", COLUMN_SHARE, 1},
};

typedef struct CommandSum {
    const char *name;
    int64_t runs;
    int64_t wall;
    int64_t longest;
    int64_t cpu;
} CommandSum;

typedef ARRAY(CommandSum) CommandSums;

static void add_up(int64_t *sum, int64_t value) {
    *sum = value <= INT64_MAX - *sum ? *sum + value : INT64_MAX;
}

static void add_sum(CommandSum *sum, const CommandSum *part) {
    add_up(&sum->runs, part->runs);
    add_up(&sum->wall, part->wall);
    add_up(&sum->cpu, part->cpu);
    sum->longest = part->longest > sum->longest ? part->longest : sum->longest;
}

static CommandSums sum_commands(const Profile *profile) {
    Interner by_name = INTERNER_OF(CommandSum);
    CommandSums sums = {0};
    ARRAY_EACH(process, &profile->processes) {
        CommandSum *sum = interner_put(&by_name, &process->command, sizeof(StringId));
        sum->name = profile_string(profile, process->command);
        add_sum(sum,
                &(CommandSum){NULL, 1, process->duration, process->duration, process->cpu_time});
    }
    INTERNER_EACH(id, &by_name)
        ARRAY_PUSH(&sums, *(const CommandSum *)interner_at(&by_name, id));
    interner_free(&by_name);
    return sums;
}

static int compare_sums(const void *left, const void *right, void *key) {
    const CommandSum *a = left;
    const CommandSum *b = right;
    const SortKey sort = *(const SortKey *)key;
    const int order = sort == SORT_CALLS
                          ? COMPARE(b->runs, a->runs)
                          : flat_compare_costs(sort, a->cpu, a->wall, b->cpu, b->wall);
    return order ? order : strcmp(a->name, b->name);
}

static void add_row(Table *table, const CommandSum *sum, int64_t all_cpu, Style style) {
    Cell *cells = table_add_row(table);
    cells[NAME] = cell_styled(sum->name, style);
    cells[RUNS] = cell_number(sum->runs);
    cells[WALL] = cell_number(sum->wall);
    cells[AVERAGE] = cell_number(sum->wall / sum->runs);
    cells[LONGEST] = cell_number(sum->longest);
    cells[CPU] = cell_number(sum->cpu);
    cells[CPU_SHARE] = cell_fraction(fraction_of(sum->cpu, all_cpu));
}

Table view_processes(const Selection *selection, const ViewOptions *options) {
    if (options->has_details && selection->profile->processes.count > 0) {
        return view_runs(selection, options);
    }
    Table table = TABLE_OF("nanoseconds", columns);
    CommandSums sums = sum_commands(selection->profile);
    const SortKey key = options->is_brief ? SORT_TOTAL : options->sort;
    const size_t shown = view_limit(options, sums.count);
    CommandSum all = {0};
    CommandSum rest = {0};
    ARRAY_SORT(&sums, compare_sums, &key);
    ARRAY_EACH(sum, &sums)
        add_sum(&all, sum);
    /* The summary has it only where there is something to compare. */
    for (size_t i = 0; i < sums.count && !(options->is_brief && sums.count == 1); i++) {
        if (i < shown) {
            add_row(&table, &sums.items[i], all.cpu, NULL);
        } else {
            add_sum(&rest, &sums.items[i]);
        }
    }
    if (rest.runs > 0) {
        rest.name = cell_rest(&table, sums.count - shown, "command").text;
        add_row(&table, &rest, all.cpu, STYLE_FAINT);
    }
    if (!options->is_brief) {
        table.footnote =
            sums.count > 0
                ? "A command's wall time includes its children's, and its CPU time does not."
                : "No processes here. Only `seam record` notes them.";
    }
    ARRAY_FREE(&sums);
    return table;
}
