/* Phases, counters, events, gauges and facts. */
#include "analysis/vm.h"
#include "report/views.h"

enum {
    NAME,
    KIND = MEASURES_KIND_COLUMN,
    UPDATES,
    RATE,
    RATE_TEXT,
    TOTAL,
    TOTAL_TEXT,
    MEAN,
    MEAN_TEXT,
    LARGEST,
    LARGEST_TEXT,
    LAST,
    LAST_TEXT,
    RUN_SHARE,
    FINE_RATE
};

Table measures_table(void) {
    static const TableColumn columns[] = {
        {"name", "measure", COLUMN_NAME, 0},      {"kind", "kind", COLUMN_WORD, 3},
        {"count", "count", COLUMN_COUNT, 0},      {"rate", NULL, COLUMN_RATE, 0},
        {NULL, "a second", COLUMN_FINE_RATE, 4},  {"total", NULL, COLUMN_COUNT, 0},
        {NULL, "total", COLUMN_FIGURE, 0},        {"average", NULL, COLUMN_COUNT, 0},
        {NULL, "average", COLUMN_FIGURE, 2},      {"largest", NULL, COLUMN_COUNT, 0},
        {NULL, "largest", COLUMN_FIGURE, 1},      {"last", NULL, COLUMN_COUNT, 0},
        {NULL, "last", COLUMN_FIGURE, 0},         {"percent", "of run", COLUMN_SHARE, 0},
        {"per_second", NULL, COLUMN_FINE_RATE, 0}};
    return TABLE_OF("", columns);
}

Cell cell_measured(Table *table, const char *name, const Measure *measure, int64_t value) {
    const Number number = measure->kind == SEAM_MEASURE_PHASE ? number_time(value)
                          : measure_is_size(name)             ? number_size(value)
                                                              : number_count(value);
    return cell_text(interner_format(&table->strings, "%s", number.text));
}

/* Measures differ in their units, so text has its own columns. */
static void set_value(Table *table, Cell *cells, size_t column, const Measure *measure,
                      int64_t value) {
    cells[column] = cell_number(value);
    cells[column + 1] = cell_measured(table, cells[NAME].text, measure, value);
}

Cell *measures_add_row(Table *table, const Profile *profile, const char *name,
                       const Measure *measure) {
    static const char *const kinds[MEASURE_KIND_COUNT] = {"counter", "event", "gauge", "fact",
                                                          "phase"};
    const SeamMeasureKind kind = measure->kind;
    Cell *cells = table_add_row(table);
    cells[NAME] = cell_text(name);
    cells[KIND] = cell_styled(kinds[kind], STYLE_FAINT);
    if (kind == SEAM_MEASURE_GAUGE || kind == SEAM_MEASURE_FACT) {
        set_value(table, cells, LAST, measure, measure->last);
    }
    if (kind == SEAM_MEASURE_FACT) {
        return cells;
    }
    cells[UPDATES] = cell_number(measure->count);
    if (kind != SEAM_MEASURE_GAUGE) {
        cells[RATE] = cells[RATE_TEXT] = cells[FINE_RATE] =
            cell_rate(kind == SEAM_MEASURE_COUNTER ? measure->total : measure->count,
                      profile->recording.duration);
    }
    if (kind == SEAM_MEASURE_EVENT) {
        return cells;
    }
    if (kind != SEAM_MEASURE_GAUGE) {
        set_value(table, cells, TOTAL, measure, measure->total);
    }
    set_value(table, cells, MEAN, measure, measure->total / measure->count);
    set_value(table, cells, LARGEST, measure, measure->largest);
    if (kind == SEAM_MEASURE_PHASE) {
        cells[RUN_SHARE] = cell_fraction(fraction_of(measure->total, profile->recording.duration));
    }
    return cells;
}

static int compare_measures(const void *left, const void *right, void *profile) {
    const Measure *a = left;
    const Measure *b = right;
    return a->kind != b->kind
               ? COMPARE(b->kind, a->kind)
               : strcmp(profile_string(profile, a->name), profile_string(profile, b->name));
}

Table view_measures(const Selection *selection, const ViewOptions *options) {
    const Profile *profile = selection->profile;
    Table table = measures_table();
    ARRAY(Measure) measures = {0};
    ARRAY_EACH(measure, &profile->measures)
        ARRAY_PUSH(&measures, *measure);
    ARRAY_SORT(&measures, compare_measures, profile);
    for (size_t i = 0; i < view_limit(options, measures.count); i++) {
        const Measure *measure = &measures.items[i];
        measures_add_row(&table, profile, profile_string(profile, measure->name), measure);
    }
    table.footnote = measures.count == 0 && !options->is_brief
                         ? "No measures here. A program reports them through libseam."
                         : NULL;
    ARRAY_FREE(&measures);
    return table;
}
