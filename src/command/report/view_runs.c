/* One row for each run of a command: the processes view with --details. */
#include "base/memory.h"
#include "report/command_lines.h"
#include "report/views.h"

enum { COMMAND, PID, PARENT_PID, START, WALL, CPU, ARGUMENTS, SHORT_LINE };

static const TableColumn columns[] = {
    {"command", NULL, COLUMN_NAME, 0},   {"pid", NULL, COLUMN_ID, 0},
    {"parent_pid", NULL, COLUMN_ID, 0},  {"start", "start", COLUMN_AMOUNT, 1},
    {"wall", "wall", COLUMN_AMOUNT, 0},  {"cpu", "CPU", COLUMN_AMOUNT, 0},
    {"arguments", NULL, COLUMN_NAME, 0}, {NULL, "command", COLUMN_NAME, 0},
};

typedef struct Order {
    const Profile *profile;
    SortKey key;
} Order;

static int compare_runs(const void *left, const void *right, void *context) {
    const Order *order = context;
    const Process *a = *(const Process *const *)left;
    const Process *b = *(const Process *const *)right;
    const bool is_by_name = order->key == SORT_NAME || order->key == SORT_FILE;
    const int by_name = is_by_name ? strcmp(profile_string(order->profile, a->command),
                                            profile_string(order->profile, b->command))
                                   : 0;
    const int by_cost = order->key == SORT_SELF ? COMPARE(b->cpu_time, a->cpu_time)
                                                : COMPARE(b->duration, a->duration);
    return by_name ? by_name : by_cost ? by_cost : COMPARE(a, b);
}

static void add_row(Table *table, const Profile *profile, const Process *process) {
    Cell *cells = table_add_row(table);
    cells[COMMAND] = cell_text(profile_string(profile, process->command));
    cells[PID] = cell_id(process->pid);
    cells[PARENT_PID] = cell_id(process->parent_pid);
    cells[START] = cell_number(process->start);
    cells[WALL] = cell_number(process->duration);
    cells[CPU] = cell_number(process->cpu_time);
    cells[ARGUMENTS] = cell_text(profile_string(profile, process->arguments));
}

typedef ARRAY(const Process *) Runs;

/* The other columns must be filled, since the command lines get the room that those leave. */
static void add_short_lines(Table *table, const Profile *profile, const Runs *runs, size_t width) {
    CommandLines lines = command_lines_index(profile);
    const size_t room = table_spare_width(table, width);
    for (size_t row = 0; row < runs->count; row++) {
        OWNED_STRING line = command_lines_shorten(&lines, runs->items[row], room);
        table->cells.items[row * table->column_count + SHORT_LINE] =
            cell_text(interner_format(&table->strings, "%s", line));
    }
    command_lines_free(&lines);
}

Table view_runs(const Selection *selection, const ViewOptions *options) {
    const Profile *profile = selection->profile;
    Table table = TABLE_OF("nanoseconds", columns);
    Runs runs = {0};
    ARRAY_EACH(process, &profile->processes)
        ARRAY_PUSH(&runs, process);
    ARRAY_SORT(&runs, compare_runs, (&(Order){profile, options->sort}));
    runs.count = view_limit(options, runs.count);
    ARRAY_EACH(run, &runs)
        add_row(&table, profile, *run);
    if (options->is_text) {
        add_short_lines(&table, profile, &runs, options->width);
    }
    if (runs.count < profile->processes.count) {
        Cell *cells = table_add_row(&table);
        cells[COMMAND] = cells[SHORT_LINE] =
            cell_rest(&table, profile->processes.count - runs.count, "run");
    }
    table.footnote = "A run's wall time includes its children's, and its CPU time does not.";
    ARRAY_FREE(&runs);
    return table;
}
