#include "top/live_table.h"

#include "analysis/calls.h"
#include "base/memory.h"
#include "top/snapshots.h"

typedef struct Maker {
    LiveTable *table;
    const Profile *profile;
    Selection all;
    Selection recent;
} Maker;

static const char *keep(const Maker *maker, const char *text) {
    return interner_format(&maker->table->strings, "%s", text ? text : "");
}

/* Ids and short paths change from one profile to the next, and these do not. */
static const char *key_of(const Maker *maker, FunctionId id) {
    const Profile *profile = maker->profile;
    const Function *function = &profile->functions.items[id];
    return interner_format(&maker->table->strings, "%s\n%s\n%s\n%u %u %u",
                           selection_label(&maker->all, id)->name,
                           profile_string(profile, function->file),
                           profile_string(profile, profile->modules.items[function->module].path),
                           function->line, function->variant, function->layer);
}

static Row function_row(const Maker *maker, FunctionId function) {
    const Label *label = selection_label(&maker->all, function);
    const char *key = key_of(maker, function);
    return (Row){.key = key,
                 .function = key,
                 .name = keep(maker, label->name),
                 .place = keep(maker, label->place),
                 .text = "",
                 .layer = maker->profile->functions.items[function].layer};
}

static void add_functions(const Maker *maker) {
    ARRAY(int64_t) now = {0};
    Flat recent = flat_compute(&maker->recent, SORT_SELF);
    Flat all = flat_compute(&maker->all, SORT_SELF);
    ARRAY_EACH(cost, &recent)
        *ARRAY_AT(&now, cost->function) = cost->self.value;
    ARRAY_EACH(cost, &all) {
        Row row = function_row(maker, cost->function);
        row.values[BY_NOW] = *ARRAY_AT(&now, cost->function);
        row.values[BY_SELF] = cost->self.value;
        row.values[BY_TOTAL] = cost->total.value;
        for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
            row.layer = cost->layers[layer] > cost->layers[row.layer] ? layer : row.layer;
        }
        ARRAY_PUSH(&maker->table->rows, row);
    }
    ARRAY_FREE(&now);
    ARRAY_FREE(&recent);
    ARRAY_FREE(&all);
}

typedef struct LineValues {
    int64_t values[BY_NAME];
} LineValues;

/* From each LineKey to its values. */
static Interner weigh_lines(const Maker *maker) {
    Interner weights = INTERNER_OF(LineValues);
    Lines all = lines_compute(&maker->all, SORT_SELF);
    Lines recent = lines_compute(&maker->recent, SORT_SELF);
    ARRAY_EACH(line, &all) {
        *(LineValues *)interner_put(&weights, &line->key, sizeof line->key) =
            (LineValues){{[BY_SELF] = line->own.value, [BY_TOTAL] = line->total}};
    }
    ARRAY_EACH(line, &recent) {
        ((LineValues *)interner_put(&weights, &line->key, sizeof line->key))->values[BY_NOW] =
            line->own.value;
    }
    ARRAY_FREE(&all);
    ARRAY_FREE(&recent);
    return weights;
}

static Row line_row(const Maker *maker, const Interner *weights, const LineKey *key) {
    Interner *strings = &maker->table->strings;
    const LineValues *weight = interner_get(weights, key, sizeof *key);
    const char *file = maker->all.labels.files[key->file];
    Row row = function_row(maker, key->function);
    row.key = interner_format(strings, "%s\n%s:%u", row.function,
                              profile_string(maker->profile, key->file), key->line);
    row.place = interner_format(strings, "%s:%u", file ? file : "", key->line);
    row.text = keep(maker, profile_source(maker->profile, key->file, key->line));
    if (weight) {
        memcpy(row.values, weight->values, sizeof row.values);
    }
    return row;
}

static void add_lines(const Maker *maker) {
    Interner weights = weigh_lines(maker);
    INTERNER_EACH(id, &weights) {
        Row row = line_row(maker, &weights, interner_key(&weights, id));
        row.text += strspn(row.text, " \t");
        ARRAY_PUSH(&maker->table->rows, row);
    }
    interner_free(&weights);
}

static void add_heading(const Maker *maker, const char *text) {
    const Row blank = {ROW_HEADING, "", "", "", "", "", 0, {0}};
    ARRAY_PUSH(&maker->table->rows, blank);
    ARRAY_PUSH(&maker->table->rows, blank);
    ARRAY_LAST(&maker->table->rows)->name = text;
}

static int compare_lines(const void *left, const void *right, void *context) {
    (void)context;
    const LineKey *a = left;
    const LineKey *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

/* The lines that have a cost, each with a few of its neighbours. */
static void add_source(const Maker *maker, FunctionId function) {
    enum { CONTEXT = 2 };
    const Function *whole = &maker->profile->functions.items[function];
    Interner weights = weigh_lines(maker);
    ARRAY(LineKey) keys = {0};
    INTERNER_EACH(id, &weights) {
        const LineKey *key = interner_key(&weights, id);
        for (int step = -CONTEXT; key->function == function && step <= CONTEXT; step++) {
            const LineKey near = {function, key->file, key->line + (uint32_t)step};
            const bool is_inside =
                near.line >= whole->line && (!whole->last_line || near.line <= whole->last_line);
            if (step == 0 || (is_inside && profile_source(maker->profile, near.file, near.line))) {
                ARRAY_PUSH(&keys, near);
            }
        }
    }
    ARRAY_SORT(&keys, compare_lines, NULL);
    ARRAY_EACH(key, &keys) {
        if (key == keys.items) {
            add_heading(maker, "Lines");
        } else if (compare_lines(key - 1, key, NULL) == 0) {
            continue;
        }
        Row row = line_row(maker, &weights, key);
        row.kind = ROW_SOURCE;
        row.function = "";
        ARRAY_PUSH(&maker->table->rows, row);
    }
    ARRAY_FREE(&keys);
    interner_free(&weights);
}

static int compare_rows(const void *left, const void *right, void *context) {
    const Row *a = left;
    const Row *b = right;
    const Order order = *(const Order *)context;
    const Order keys[] = {order, BY_SELF, BY_TOTAL};
    for (size_t i = 0; order != BY_NAME && i < COUNT_OF(keys); i++) {
        if (a->values[keys[i]] != b->values[keys[i]]) {
            return COMPARE(b->values[keys[i]], a->values[keys[i]]);
        }
    }
    const int by_name = strcasecmp(a->name, b->name);
    return by_name ? by_name : strverscmp(a->key, b->key);
}

static void add_neighbours(const Maker *maker, const Calls *calls, FunctionId function,
                           bool are_callers) {
    LiveTable *table = maker->table;
    Interner sums = INTERNER_OF(int64_t);
    ARRAY_EACH(call, calls) {
        const FunctionId ends[] = {call->key.caller.function, call->key.callee};
        if (ends[are_callers] == function && ends[!are_callers] && call->cost.value > 0) {
            *(int64_t *)interner_put(&sums, &ends[!are_callers], sizeof(FunctionId)) +=
                call->cost.value;
        }
    }
    if (interner_count(&sums) == 0) {
        return;
    }
    add_heading(maker, are_callers ? "Called by" : "Calls");
    const size_t first = table->rows.count;
    INTERNER_EACH(id, &sums) {
        Row row = function_row(maker, *(const FunctionId *)interner_key(&sums, id));
        row.key = interner_format(&table->strings, "%d%s", are_callers, row.function);
        row.values[BY_TOTAL] = *(int64_t *)interner_at(&sums, id);
        ARRAY_PUSH(&table->rows, row);
    }
    array_sort(table->rows.items + first, table->rows.count - first, sizeof(Row), compare_rows,
               &(Order){BY_TOTAL});
    interner_free(&sums);
}

static void add_details(const Maker *maker, const char *key) {
    LiveTable *table = maker->table;
    FunctionId function = 0;
    for (FunctionId id = 1; id < maker->profile->functions.count && !function; id++) {
        function = maker->all.is_shown[id] && strcmp(key_of(maker, id), key) == 0 ? id : 0;
    }
    add_functions(maker);
    size_t own = 0;
    while (own < table->rows.count && strcmp(table->rows.items[own].key, key) != 0) {
        own++;
    }
    if (own == table->rows.count) {
        table->rows.count = 0;
        return;
    }
    table->rows.items[0] = table->rows.items[own];
    table->rows.items[0].function = "";
    table->rows.count = 1;
    Calls calls = calls_compute(&maker->all);
    add_source(maker, function);
    add_neighbours(maker, &calls, function, true);
    add_neighbours(maker, &calls, function, false);
    ARRAY_FREE(&calls);
}

static bool is_wanted(const Row *row, const Question *question) {
    /* A line that only leads on, and cannot even be read, would crowd out the others. */
    const bool says_little = question->is_by_line && !row->values[BY_SELF] && !row->text[0];
    return row->values[BY_TOTAL] > 0 && !says_little &&
           (strcasestr(row->name, question->search) || strcasestr(row->place, question->search) ||
            strcasestr(row->text, question->search));
}

static void add_list(const Maker *maker, const Question *question) {
    LiveTable *table = maker->table;
    (question->is_by_line ? add_lines : add_functions)(maker);
    ARRAY_KEEP_IF(row, &table->rows, is_wanted(row, question));
    ARRAY_SORT(&table->rows, compare_rows, &question->order);
}

static void add_totals(const Maker *maker) {
    LiveTable *table = maker->table;
    table->metric = keep(maker, maker->all.metric);
    table->unit = keep(maker, maker->all.unit);
    ARRAY_EACH(entry, &maker->all.dataset->entries) {
        table->wholes[BY_NOW] += entry->time == SNAPSHOT_RECENT ? entry->value : 0;
        table->wholes[BY_SELF] += entry->value;
        table->samples += entry->samples;
        table->layers[profile_leaf(maker->profile, entry->stack)->layer] += entry->value;
    }
    table->wholes[BY_TOTAL] = table->wholes[BY_SELF];
}

LiveTable live_table_make(const Profile *profile, const Question *question) {
    LiveTable table = {0};
    Maker maker = {.table = &table, .profile = profile};
    Error ignored; /* a filter that finds nothing leaves no rows */
    Filter filter = {.metric = question->metric,
                     .layers = question->layers,
                     .with_internal = question->with_internal};
    const bool has_all = selection_init(&maker.all, profile, &filter, &ignored);
    filter.from = SNAPSHOT_RECENT / 2;
    selection_init(&maker.recent, profile, &filter, &ignored);
    if (has_all) {
        add_totals(&maker);
        if (question->function) {
            add_details(&maker, question->function);
        } else {
            add_list(&maker, question);
        }
    }
    selection_free(&maker.all);
    selection_free(&maker.recent);
    return table;
}

void live_table_free(LiveTable *table) {
    ARRAY_FREE(&table->rows);
    interner_free(&table->strings);
    *table = (LiveTable){0};
}
