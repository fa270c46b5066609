/* The whole, split by layer or by thread. */
#include "report/views.h"

typedef struct Part {
    uint32_t id;
    const char *name;
    Cost cost;
    Count count;
} Part;

typedef ARRAY(Part) Parts;

/* Both views start with these. */
#define PART_COLUMNS(noun)                                                              \
    {noun, noun, COLUMN_NAME, 0}, {"percent", "share", COLUMN_SHARE, 0},                \
        {"margin_percent", "error", COLUMN_MARGIN, 4}, {"total", "", COLUMN_AMOUNT, 1}, \
        {"samples", "samples", COLUMN_COUNT, 5}, COUNT_COLUMNS

enum { NAME, SHARE, MARGIN, TOTAL, SAMPLES, CALLS, VOLUME, PART_COLUMN_COUNT };

static int compare_parts(const void *left, const void *right, void *context) {
    const ViewOptions *options = context;
    const Part *a = left;
    const Part *b = right;
    const int order = options->sort == SORT_NAME ? strverscmp(a->name, b->name)
                                                 : COMPARE(b->cost.value, a->cost.value);
    return order ? order : COMPARE(a->id, b->id);
}

static Cell *add_part(Table *table, const Selection *selection, const ViewOptions *options,
                      const Part *part, Style style) {
    Cell *cells = table_add_row(table);
    cells[NAME] = cell_styled(part->name, style);
    cells[SHARE] = cell_share(selection, part->cost.value);
    cells[TOTAL] = cell_number(part->cost.value);
    if (selection->total.samples > 0 || !options->is_text) {
        cells[MARGIN] = cell_fraction(cost_margin(&part->cost, &selection->total));
        cells[SAMPLES] = cell_number(part->cost.samples);
    }
    cells_for_count(&cells[CALLS], part->count);
    cells[table->column_count - 1] = cells[SHARE];
    cells[table->column_count - 1].style = style;
    return cells;
}

/* Gives each part its calls and volume, if they are known. */
static void add_counts(const Selection *selection, Parts *parts, bool are_threads) {
    for (int is_volume = 0; is_volume <= 1 && selection->counts.functions; is_volume++) {
        Selection exact;
        if (!selection_derive(selection, is_volume ? "volume" : "calls", &exact)) {
            continue;
        }
        ARRAY_EACH(part, parts) {
            *(is_volume ? &part->count.volume : &part->count.calls) =
                (are_threads ? exact.threads : exact.layers)[part->id].value;
            part->count.is_known = part->count.calls > 0;
        }
        selection_free_derived(&exact);
    }
}

/* Sums the parts from `shown` on into one row. */
static void add_rest(Table *table, const Selection *selection, const ViewOptions *options,
                     const Parts *parts, size_t shown) {
    const size_t count = parts->count - shown;
    if (count == 0) {
        return;
    }
    Part rest = {.name = cell_rest(table, count, table->columns[NAME].key).text};
    for (size_t i = shown; i < parts->count; i++) {
        cost_add(&rest.cost, &parts->items[i].cost);
    }
    add_part(table, selection, options, &rest, STYLE_FAINT);
}

Table view_layers(const Selection *selection, const ViewOptions *options) {
    static const TableColumn columns[] = {PART_COLUMNS("layer"), {NULL, "", COLUMN_BAR, 6}};
    Table table = TABLE_OF(selection->unit, columns);
    Parts parts = {0};
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (selection->layers[layer].value > 0) {
            ARRAY_PUSH(&parts, (Part){layer, layer_name(layer), selection->layers[layer], {0}});
        }
    }
    add_counts(selection, &parts, false);
    ARRAY_SORT(&parts, compare_parts, options);
    const size_t shown = view_limit(options, parts.count);
    for (size_t i = 0; i < shown; i++) {
        add_part(&table, selection, options, &parts.items[i],
                 terminal_layer_style(parts.items[i].id));
    }
    add_rest(&table, selection, options, &parts, shown);
    ARRAY_FREE(&parts);
    return table;
}

Table view_threads(const Selection *selection, const ViewOptions *options) {
    enum { PID = PART_COLUMN_COUNT, TID, KERNEL_NAME };
    static const TableColumn columns[] = {PART_COLUMNS("thread"),
                                          {"pid", "pid", COLUMN_ID, 3},
                                          {"tid", "tid", COLUMN_ID, 2},
                                          {"kernel_name", "kernel name", COLUMN_WORD, 3},
                                          {NULL, "", COLUMN_BAR, 6}};
    const Profile *profile = selection->profile;
    Table table = TABLE_OF(selection->unit, columns);
    Parts parts = {0};
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        if (selection->threads[id].value > 0) {
            ARRAY_PUSH(&parts, (Part){id,
                                      profile_string(profile, profile->threads.items[id].name),
                                      selection->threads[id],
                                      {0}});
        }
    }
    add_counts(selection, &parts, true);
    ARRAY_SORT(&parts, compare_parts, options);
    const size_t shown = view_limit(options, parts.count);
    for (size_t i = 0; i < shown; i++) {
        Cell *cells = add_part(&table, selection, options, &parts.items[i], NULL);
        const ProfileThread *thread = &profile->threads.items[parts.items[i].id];
        cells[PID] = cell_id(thread->pid);
        cells[TID] = cell_id(thread->tid);
        cells[KERNEL_NAME] = cell_styled(profile_string(profile, thread->kernel_name), STYLE_FAINT);
    }
    add_rest(&table, selection, options, &parts, shown);
    ARRAY_FREE(&parts);
    return table;
}
