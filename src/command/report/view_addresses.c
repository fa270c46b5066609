/* One row a bucket of machine addresses. */
#include <inttypes.h>

#include "base/file.h"
#include "report/views.h"

enum { MODULE, PLACE, ADDRESS, SIZE, SHARE, SELF, SAMPLES, FUNCTION, COUNT, FUNCTIONS, BAR };

static const TableColumn columns[] = {
    {"module", NULL, COLUMN_PATH, 0},
    {NULL, "in", COLUMN_NAME, 2},
    {"address", "address", COLUMN_WORD, 0},
    {"size", NULL, COLUMN_COUNT, 0},
    {"self_percent", "self", COLUMN_SHARE, 0},
    {"self", "", COLUMN_AMOUNT, 4},
    {"samples", "samples", COLUMN_COUNT, 1},
    {"function", NULL, COLUMN_NAME, 0},
    {"functions", NULL, COLUMN_COUNT, 0},
    {NULL, "function", COLUMN_FUNCTION, 0},
    {NULL, "", COLUMN_BAR, 3},
};

static int compare_costs(const void *left, const void *right, void *context) {
    (void)context;
    const Bucket *a = left;
    const Bucket *b = right;
    return a->self.value != b->self.value ? COMPARE(b->self.value, a->self.value)
                                          : bucket_compare(a, b, NULL);
}

static Cell *add_cost(Table *table, const Selection *selection, const Cost *self) {
    Cell *cells = table_add_row(table);
    cells[SHARE] = cell_share(selection, self->value);
    cells[SELF] = cell_number(self->value);
    cells[SAMPLES] = cell_number(self->samples);
    return cells;
}

static Cell *add_bucket(Table *table, const Selection *selection, const Bucket *bucket) {
    const Profile *profile = selection->profile;
    const char *path = profile_string(profile, profile->modules.items[bucket->module].path);
    const char *name = selection_label(selection, bucket->function)->name;
    Cell *cells = add_cost(table, selection, &bucket->self);
    cells[MODULE] = cell_text(path);
    cells[PLACE] = cell_styled(path[0] ? path_base(path) : "memory", STYLE_FAINT);
    cells[ADDRESS] = cell_text(interner_format(&table->strings, "0x%" PRIx64, bucket->address));
    cells[FUNCTION] = cells[FUNCTIONS] = cell_text(name);
    cells[COUNT] = cell_number((int64_t)bucket->function_count);
    if (bucket->function_count > 1) {
        cells[FUNCTIONS] = cell_text(
            interner_format(&table->strings, "%s, and %zu more", name, bucket->function_count - 1));
    }
    return cells;
}

Table view_addresses(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Histogram histogram = addresses_compute(selection, &options->addresses);
    Bucket *buckets = histogram.buckets.items;
    const size_t shown = view_limit(options, histogram.buckets.count);
    Cost rest = {0};
    ARRAY_SORT(&histogram.buckets, compare_costs, NULL);
    const int64_t most = shown > 0 ? buckets[0].self.value : 0;
    if (options->sort != SORT_SELF && options->sort != SORT_TOTAL) {
        array_sort(buckets, shown, sizeof *buckets, bucket_compare, NULL);
    }
    for (size_t i = 0; i < histogram.buckets.count; i++) {
        if (i >= shown) {
            cost_add(&rest, &buckets[i].self);
            continue;
        }
        Cell *cells = add_bucket(&table, selection, &buckets[i]);
        cells[SIZE] = cell_number((int64_t)histogram.bucket_size);
        cells[BAR] = cell_fraction(fraction_of(buckets[i].self.value, most));
    }
    if (shown < histogram.buckets.count) {
        Cell *cells = add_cost(&table, selection, &rest);
        cells[FUNCTION] = cells[FUNCTIONS] =
            cell_rest(&table, histogram.buckets.count - shown, "bucket");
    }
    table.footnote =
        shown == 0 ? "No samples here have machine addresses."
                   : interner_format(&table.strings,
                                     "Each row is %s byte%s, and those without samples are left "
                                     "out. Addresses in a module are those of its file.",
                                     number_count((int64_t)histogram.bucket_size).text,
                                     plural((int64_t)histogram.bucket_size));
    ARRAY_FREE(&histogram.buckets);
    return table;
}
