#include "scopes/totals.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* One node of one tree. */
typedef struct Item {
    Row key;
    WireId tree;
    WireNode node;
    size_t row;
    int64_t sampled_below;
    int64_t ticks_below; /* in the nearest timed nodes under it */
} Item;

typedef struct Work {
    const WireFunction **functions;
    size_t function_count;
    Item *items;
    size_t item_count;
    int64_t counted_cost;
    int64_t timed_cost;
} Work;

static int compare_functions(const void *left, const void *right) {
    return COMPARE((*(const WireFunction *const *)left)->id,
                   (*(const WireFunction *const *)right)->id);
}

static int compare_places(const void *left, const void *right) {
    const Item *a = left;
    const Item *b = right;
    return a->tree != b->tree ? COMPARE(a->tree, b->tree) : COMPARE(a->node.id, b->node.id);
}

/* For Rows, and for Items, which start with one. */
static int compare_keys(const void *left, const void *right) {
    const Row *a = left;
    const Row *b = right;
    int order = COMPARE(row_is_measure(a) * a->kind, row_is_measure(b) * b->kind);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->prefix, b->prefix);
    order = order ? order : strcmp(a->file, b->file);
    order = order ? order : COMPARE(a->line, b->line);
    return order ? order : COMPARE(a->variant, b->variant);
}

/* With the arrays NULL it only counts. */
static void gather(const Snapshot *snapshot, Work *work) {
    work->function_count = work->item_count = 0;
    SNAPSHOT_EACH(record, snapshot) {
        const WireNodes *block = (const WireNodes *)(record + 1);
        if (record->type == WIRE_FUNCTION) {
            if (work->functions) {
                work->functions[work->function_count] = (const WireFunction *)(record + 1);
            }
            work->function_count++;
        }
        if (record->type != WIRE_NODES) {
            continue;
        }
        for (uint32_t i = 0; work->items && i < block->count; i++) {
            work->items[work->item_count + i] =
                (Item){.tree = block->tree, .node = wire_nodes_of(block)[i]};
        }
        work->item_count += block->count;
        work->counted_cost = block->counted_cost ? block->counted_cost : work->counted_cost;
        work->timed_cost = block->timed_cost ? block->timed_cost : work->timed_cost;
    }
}

static const char *next_string(const char *text) {
    return text + strlen(text) + 1;
}

static Row key_of(const Totals *totals, const WireNode *node) {
    const WireFunction *wanted = &(WireFunction){.id = node->function};
    const WireFunction **found = bsearch(&wanted, totals->functions, totals->function_count,
                                         sizeof *totals->functions, compare_functions);
    Row key = {.prefix = "",
               .separator = "",
               .name = "",
               .file = "",
               .kind = node->kind < WIRE_NODE_CUT ? node->kind : WIRE_NODE_COUNTED,
               .figures.largest = INT64_MIN};
    if (!found) {
        return key;
    }
    const char *name = (const char *)(*found + 1);
    const char *prefix = next_string(name);
    const char *separator = next_string(prefix);
    key.name = name[0] || (*found)->native.pc ? name : "(anonymous)";
    key.prefix = prefix;
    key.separator = !prefix[0] ? "" : separator[0] ? separator : ".";
    if (!(*found)->is_scope) {
        key.file = next_string(separator);
        key.line = (*found)->line;
        key.variant = (*found)->variant;
    }
    return key;
}

/* Leaves the items in their places. */
static void assign_rows(Work *work, Totals *totals) {
    qsort(work->functions, work->function_count, sizeof *work->functions, compare_functions);
    for (size_t i = 0; i < work->item_count; i++) {
        work->items[i].key = key_of(totals, &work->items[i].node);
    }
    qsort(work->items, work->item_count, sizeof *work->items, compare_keys);
    for (Item *item = work->items; item < work->items + work->item_count; item++) {
        if (item == work->items || compare_keys(item - 1, item) != 0) {
            totals->rows[totals->count++] = item->key;
        }
        item->row = totals->count - 1;
        Row *row = &totals->rows[item->row];
        row->kind = item->key.kind > row->kind ? item->key.kind : row->kind;
    }
    qsort(work->items, work->item_count, sizeof *work->items, compare_places);
}

static Item *parent_of(const Work *work, Item *item) {
    const size_t distance = item->node.id - item->node.parent;
    return item->node.parent && distance > 0 && distance <= (size_t)(item - work->items)
               ? item - distance
               : NULL;
}

static bool is_outermost(const Work *work, Item *item, bool among_timed) {
    for (Item *above = parent_of(work, item); above; above = parent_of(work, above)) {
        if (above->node.kind == WIRE_NODE_TOTAL) {
            return false; /* the item has self time alone, and its own total has the rest */
        }
        if (above->row == item->row && (!among_timed || wire_node_is_timed(&above->node))) {
            return false;
        }
    }
    return true;
}

static int64_t nanoseconds(int64_t ticks, double tick_length) {
    return ticks > 0 ? (int64_t)((double)ticks * tick_length) : 0;
}

static void note_largest(const WireNode *node, Row *row, double tick_length) {
    const bool is_in_ticks = !row_is_measure(row) && node->largest > 0;
    const int64_t largest = is_in_ticks ? nanoseconds(node->largest, tick_length) : node->largest;
    row->figures.largest = largest > row->figures.largest ? largest : row->figures.largest;
}

static void add_item(const Work *work, Item *item, Row *row, double tick_length) {
    const WireNode *node = &item->node;
    SeamFigures *figures = &row->figures;
    figures->is_timed = row->kind == WIRE_NODE_TIMED || row->kind == WIRE_NODE_PHASE;
    note_largest(node, row, tick_length);
    if (node->kind == WIRE_NODE_TOTAL) {
        figures->inclusive +=
            figures->is_timed ? nanoseconds(node->sums.ticks, tick_length) : node->sums.sampled;
        return;
    }
    figures->count += node->sums.count;
    figures->volume = wire_difference(figures->volume, wire_difference(0, node->sums.volume));
    if (node->sums.count > 0 && node->last_tick > row->last_tick) {
        row->last_tick = node->last_tick;
        figures->last = node->last;
    }
    if (!figures->is_timed) {
        figures->exclusive += node->sums.sampled;
        figures->inclusive +=
            is_outermost(work, item, false) ? node->sums.sampled + item->sampled_below : 0;
    } else if (node->sums.ticks > 0) {
        figures->exclusive += nanoseconds(node->sums.ticks - item->ticks_below, tick_length);
        figures->inclusive +=
            is_outermost(work, item, true) ? nanoseconds(node->sums.ticks, tick_length) : 0;
    }
}

static void add_up(Work *work, Totals *totals) {
    for (size_t i = work->item_count; i-- > 0;) {
        Item *item = &work->items[i];
        Item *parent = parent_of(work, item);
        const bool is_cut = item->node.kind == WIRE_NODE_CUT;
        if (!is_cut) {
            add_item(work, item, &totals->rows[item->row], totals->snapshot.run.tick_length);
        }
        if (parent && item->node.function) {
            parent->sampled_below += item->node.sums.sampled + item->sampled_below;
            parent->ticks_below += is_cut || wire_node_is_timed(&item->node) ? item->node.sums.ticks
                                                                             : item->ticks_below;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < totals->count; i++) {
        Row *row = &totals->rows[i];
        row->figures.largest = row->figures.largest == INT64_MIN ? 0 : row->figures.largest;
        if (row->name[0] && (row->figures.count || row->figures.inclusive || row->figures.volume)) {
            totals->rows[kept++] = *row;
        }
    }
    totals->count = kept;
    for (size_t i = 1; i < kept; i++) {
        Row *row = &totals->rows[i];
        if (strcmp(row[-1].name, row->name) == 0 && strcmp(row[-1].prefix, row->prefix) == 0) {
            row[-1].has_namesake = row->has_namesake = true;
        }
    }
}

Totals totals_take(void) {
    Snapshot snapshot;
    Work work = {0};
    if (!snapshot_take(&snapshot, false)) {
        return (Totals){0};
    }
    gather(&snapshot, &work);
    Totals totals = {
        .snapshot = snapshot, .counted_cost = work.counted_cost, .timed_cost = work.timed_cost};
    totals.functions = work.functions = calloc(work.function_count + 1, sizeof *work.functions);
    work.items = calloc(work.item_count + 1, sizeof *work.items);
    totals.rows = calloc(work.item_count + 1, sizeof *totals.rows);
    if (work.functions && work.items && totals.rows) {
        gather(&snapshot, &work);
        totals.function_count = work.function_count;
        assign_rows(&work, &totals);
        add_up(&work, &totals);
    }

    free(work.items);
    return totals;
}

void totals_free(Totals *totals) {
    free(totals->rows);
    free(totals->functions);
    free(totals->snapshot.bytes);
}

/* With its prefix. */
static bool is_called(const Row *row, const char *name) {
    const size_t prefix = strlen(row->prefix);
    const size_t separator = strlen(row->separator);
    return strncmp(name, row->prefix, prefix) == 0 &&
           strncmp(name + prefix, row->separator, separator) == 0 &&
           strcmp(name + prefix + separator, row->name) == 0;
}

static void copy_figures(SeamFigures *to, const Row *row) {
    SeamFigures figures = row ? row->figures : (SeamFigures){0};
    figures.size = to->size;
    memcpy(to, &figures, figures.size < sizeof figures ? figures.size : sizeof figures);
}

void seam_read_functions(const SeamFunction *functions, SeamFigures *figures, size_t count) {
    Totals totals = totals_take();
    for (size_t i = 0; i < count; i++) {
        const Row key =
            totals.count ? key_of(&totals, &(WireNode){.function = functions[i]}) : (Row){0};
        copy_figures((SeamFigures *)((char *)figures + i * figures->size),
                     totals.count
                         ? bsearch(&key, totals.rows, totals.count, sizeof key, compare_keys)
                         : NULL);
    }
    totals_free(&totals);
}

bool seam_read(const char *name, SeamFigures *figures) {
    Totals totals = totals_take();
    const Row *found = NULL;
    for (size_t i = 0; i < totals.count && !(found && is_called(found, name)); i++) {
        const Row *row = &totals.rows[i];
        if (is_called(row, name) || (!found && strcmp(name, row->name) == 0)) {
            found = row;
        }
    }
    copy_figures(figures, found);
    totals_free(&totals);
    return found != NULL;
}
