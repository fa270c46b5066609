/* For each function: the lines that call it, and the functions that it calls. */
#include "analysis/calls.h"
#include "report/views.h"

enum { SUBJECT, RELATION, SHARE, VALUE, CALLS, VOLUME, FUNCTION };

static const TableColumn columns[] = {
    {"subject", NULL, COLUMN_NAME, 0},
    {"relation", NULL, COLUMN_WORD, 0},
    {"total_percent", "total", COLUMN_SHARE, 0},
    {"total", "", COLUMN_AMOUNT, 2},
    COUNT_COLUMNS,
    FUNCTION_COLUMNS(1),
};

enum { PRUNED_AFTER = 8 }; /* callers, and as many callees */

/* One direction of the graph, and how its rows read. */
typedef struct Side {
    Calls calls; /* by the subject, and then the dearest first */
    bool is_incoming;
    const char *relation;
    const char *lead;
} Side;

static FunctionId subject_of(const Call *call, bool is_incoming) {
    return is_incoming ? call->key.callee : call->key.caller.function;
}

static int compare_callers(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(subject_of(left, false), subject_of(right, false));
}

static int compare_callees(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(subject_of(left, true), subject_of(right, true));
}

static int compare_incoming(const void *left, const void *right, void *context) {
    const int order = compare_callees(left, right, context);
    return order ? order
                 : COMPARE(((const Call *)right)->seen.value, ((const Call *)left)->seen.value);
}

static Cell *add_row(Table *table, const Selection *selection, FunctionId subject,
                     const char *relation, int64_t value) {
    Cell *cells = table_add_row(table);
    cells[SUBJECT] = cell_text(selection_label(selection, subject)->unique);
    cells[RELATION] = cell_text(relation);
    cells[SHARE] = cell_share(selection, value);
    cells[VALUE] = cell_number(value);
    return &cells[FUNCTION];
}

static void add_side(Table *table, const Selection *selection, const ViewOptions *options,
                     const Side *side, FunctionId subject) {
    const Call before = {.key = {.caller.function = subject - 1, .callee = subject - 1}};
    const size_t first = ARRAY_COUNT_UP_TO(&side->calls, &before,
                                           side->is_incoming ? compare_callees : compare_callers);
    size_t hidden = 0;
    for (size_t i = first;
         i < side->calls.count && subject_of(&side->calls.items[i], side->is_incoming) == subject;
         i++) {
        const Call *call = &side->calls.items[i];
        if (options->is_pruned && i - first >= PRUNED_AFTER) {
            hidden++;
            continue;
        }
        Cell *cells = add_row(table, selection, subject, side->relation, call->seen.value);
        cells_for_count(cells - FUNCTION + CALLS, call->count);
        cells_for_function(cells, selection, subject_of(call, !side->is_incoming));
        cells_for_line(cells, table, selection, call->key.caller.file, call->key.caller.line);
        cells[FUNCTION_SHOWN].text =
            interner_format(&table->strings, "%s%s", side->lead, cells[FUNCTION_KEY].text);
    }
    if (hidden > 0) {
        table_add_row(table)[FUNCTION + FUNCTION_SHOWN] = cell_styled(
            interner_format(&table->strings, "%s%zu more", side->lead, hidden), STYLE_FAINT);
    }
}

Table view_callers(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Flat flat = flat_compute_top(selection, options->sort, options->top).functions;
    Side outgoing = {.calls = calls_compute(selection), .relation = "callee", .lead = "  calls "};
    Side incoming = {.is_incoming = true, .relation = "caller", .lead = "  from  "};
    ARRAY_EACH(call, &outgoing.calls)
        ARRAY_PUSH(&incoming.calls, *call);
    ARRAY_SORT(&incoming.calls, compare_incoming, NULL);
    for (size_t i = 0; i < flat.count; i++) {
        const FunctionCost *cost = &flat.items[i];
        if (i > 0 && options->is_text) {
            table_add_row(&table);
        }
        Cell *cells = add_row(&table, selection, cost->function, "total", cost->total.value);
        cells_for_count(cells - FUNCTION + CALLS, cost->count);
        cells_for_function(cells, selection, cost->function);
        cells[FUNCTION_SHOWN].style = STYLE_STRONG;
        add_side(&table, selection, options, &incoming, cost->function);
        if (cost->self.value > 0) {
            add_row(&table, selection, cost->function, "self", cost->self.value)[FUNCTION_SHOWN] =
                cell_text("  self");
        }
        add_side(&table, selection, options, &outgoing, cost->function);
    }
    table.footnote = "A call's place is the line that makes it. Recursive calls overlap, so they "
                     "can add up to more than the total.";
    ARRAY_FREE(&incoming.calls);
    ARRAY_FREE(&outgoing.calls);
    ARRAY_FREE(&flat);
    return table;
}
