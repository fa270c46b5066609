/* One row for each line of the user's code. */
#include "analysis/describe.h"
#include "analysis/mine.h"
#include "base/memory.h"
#include "report/views.h"

enum {
    OWN_SHARE,
    MARGIN,
    OWN,
    SAMPLES,
    FUNCTION,
    PACKAGE = FUNCTION + FUNCTION_COLUMN_COUNT,
    MOSTLY_IN,
    SOURCE
};

static const TableColumn columns[] = {
    {"own_percent", "own", COLUMN_SHARE, 0},
    {"margin_percent", "error", COLUMN_MARGIN, 4},
    {"own", "", COLUMN_AMOUNT, 3},
    {"samples", NULL, COLUMN_COUNT, 0},
    FUNCTION_COLUMNS(0),
    {"package", NULL, COLUMN_NAME, 0},
    {"mostly_in", "mostly in", COLUMN_FUNCTION, 1},
    {"source", "source", COLUMN_NAME, 0},
};

/* The summary leaves out a line that has less than this part of the whole. */
enum { LEAST_BRIEF_PART = 100 };

static Cell *add_cost(Table *table, const Selection *selection, const ViewOptions *options,
                      const Cost *own) {
    Cell *cells = table_add_row(table);
    cells[OWN_SHARE] = cell_share(selection, own->value);
    cells[SAMPLES] = cell_number(own->samples);
    if (!options->is_brief) {
        cells[OWN] = cell_number(own->value);
    }
    if (!options->is_brief && own->samples > 0) {
        cells[MARGIN] = cell_fraction(cost_margin(own, &selection->total));
    }
    return cells;
}

static Cell cell_destination(Table *table, const Selection *selection, Destination destination) {
    OWNED_STRING text = mine_describe_destination(selection, destination);
    return cell_styled(interner_format(&table->strings, "%s", text),
                       destination.callee || destination.package ? NULL : STYLE_FAINT);
}

static void add_line(Table *table, const Selection *selection, const ViewOptions *options,
                     const MineLine *line) {
    Cell *cells = add_cost(table, selection, options, &line->own);
    cells_for_function(&cells[FUNCTION], selection, line->key.function);
    cells_for_line(&cells[FUNCTION], table, selection, line->key.file, line->key.line);
    cells[FUNCTION + FUNCTION_SHOWN].text =
        selection_label(selection, line->key.function)->short_name;
    cells[FUNCTION + FUNCTION_PLACE].style = STYLE_STRONG;
    /* Programs may rely on these two, so they are empty and zero where they are unknown. */
    cells[FUNCTION + FUNCTION_FILE].is_known = cells[FUNCTION + FUNCTION_LINE].is_known = true;
    cells[PACKAGE] = cell_text(packages_name_of(&selection->packages, line->key.function));
    cells[MOSTLY_IN] = cell_destination(table, selection, line->mostly_in);
    cells[SOURCE] = cell_source(table, selection->profile, line->key.file, line->key.line, false);
}

/* The summary has no room for a column that only repeats what another says, or says nothing. */
static void drop_needless_columns(Table *table, const ViewOptions *options, const Mine *mine) {
    bool all_are_placed = true;
    bool all_are_their_own = true;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const Destination *to = &mine->lines.items[row].mostly_in;
        all_are_placed &= table_row(table, row)[SOURCE].is_known ||
                          (view_is_cramped(options) && mine->lines.items[row].key.line);
        all_are_their_own &= destination_is_itself(*to);
    }
    for (size_t row = 0; row < table_row_count(table); row++) {
        Cell *cells = &table->cells.items[row * table->column_count];
        cells[FUNCTION + FUNCTION_SHOWN].is_known &= !all_are_placed;
        cells[MOSTLY_IN].is_known &= !all_are_their_own;
    }
}

static void add_remainders(Table *table, const Selection *selection, const ViewOptions *options,
                           const Mine *mine) {
    const size_t shown = table_row_count(table);
    Cost rest = {0};
    for (size_t i = shown; i < mine->lines.count; i++) {
        cost_add(&rest, &mine->lines.items[i].own);
    }
    if (shown < mine->lines.count) {
        cells_for_rest(&add_cost(table, selection, options, &rest)[FUNCTION], table,
                       mine->lines.count - shown, "line");
    }
    if (mine->outside.own.value > 0 && options->is_text) {
        Cell *cells = add_cost(table, selection, options, &mine->outside.own);
        cells[FUNCTION + FUNCTION_SHOWN] = cell_styled("outside your code", STYLE_FAINT);
        cells[MOSTLY_IN] = cell_destination(table, selection, mine->outside.mostly_in);
    }
}

static int compare_places(const void *left, const void *right, void *context) {
    const Ordering *ordering = context;
    const LineKey *a = left;
    const LineKey *b = right;
    const int order =
        flat_compare_functions(ordering->selection, ordering->key, a->function, b->function);
    return order ? order : COMPARE(a->line, b->line);
}

Table view_mine(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Mine mine = mine_compute(selection, NULL);
    if (!options->is_brief && (options->sort == SORT_NAME || options->sort == SORT_FILE)) {
        ARRAY_SORT(&mine.lines, compare_places, (&(Ordering){selection, options->sort}));
    }
    const int64_t floor = options->is_brief ? selection->total.value / LEAST_BRIEF_PART : 0;
    for (size_t i = 0; i < view_limit(options, mine.lines.count) &&
                       (i == 0 || mine.lines.items[i].own.value >= floor);
         i++) {
        add_line(&table, selection, options, &mine.lines.items[i]);
    }
    if (options->is_brief) {
        drop_needless_columns(&table, options, &mine);
    } else {
        add_remainders(&table, selection, options, &mine);
    }
    OWNED_STRING guess = describe_mine(selection);
    table.footnote = interner_format(
        &table.strings, "%s%s",
        options->is_brief ? "" : "own: the line itself, and all that it calls outside your code. ",
        guess);
    ARRAY_FREE(&mine.lines);
    return table;
}
