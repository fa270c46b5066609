/* One row for each chain of the hot path. */
#include "analysis/hot_path.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/views.h"
#include "table/guides.h"

enum { DEPTH, TOTAL_SHARE, TOTAL, SELF, CALLS, VOLUME, FIRST, FRAMES, FUNCTION };

static const TableColumn columns[] = {
    {"depth", NULL, COLUMN_ID, 0},
    {"total_percent", "total", COLUMN_SHARE, 0},
    {"total", "", COLUMN_AMOUNT, 3},
    {"self", NULL, COLUMN_AMOUNT, 0},
    COUNT_COLUMNS,
    {"first_function", NULL, COLUMN_NAME, 0},
    {"frames", NULL, COLUMN_COUNT, 0},
    {"function", NULL, COLUMN_NAME, 0},
    {NULL, "hot path", COLUMN_FUNCTION, 0},
    {NULL, "where", COLUMN_PATH, 1},
    {"file", NULL, COLUMN_PATH, 0},
    {"line", NULL, COLUMN_ID, 0},
    {"module", NULL, COLUMN_PATH, 0},
};

/*
 * "main › parse", or "main › … › parse". A narrow column has room for one end only, which `*shown`
 * is set to. That is the function that the user calls, if there is one, and else the last.
 */
static const char *name_chain(Table *table, const Selection *selection, const HotChain *chain,
                              size_t width, const TreeNode **shown) {
    enum { WIDEST_NAME = 50 };
    OWNED_STRING last = text_collapse_arguments(
        selection_label(selection, chain->last.function)->short_name, WIDEST_NAME);
    OWNED_STRING first = text_collapse_arguments(
        selection_label(selection, chain->first.function)->short_name, WIDEST_NAME);
    const char *joint = chain->length > 2 ? " › … › " : " › ";
    *shown = &chain->last;
    if (chain->length == 1 || strcmp(first, last) == 0) {
        return interner_format(&table->strings, "%s", last);
    }
    if (text_width(first) + text_width(joint) + text_width(last) <= width) {
        return interner_format(&table->strings, "%s%s%s", first, joint, last);
    }
    if (!chain->leaves_mine) {
        return interner_format(&table->strings, "… › %s", last);
    }
    *shown = &chain->first;
    return interner_format(&table->strings, "%s › …", first);
}

static const char *place_of(const Selection *selection, const ViewOptions *options,
                            const TreeNode *node) {
    enum { SHORT_ENOUGH = 24 };
    const Label *label = selection_label(selection, node->function);
    return view_is_cramped(options) && text_width(label->place) > SHORT_ENOUGH ? label->short_place
                                                                               : label->place;
}

/* What is left of a line beside a share, an amount and the places. */
static size_t measure_room(const Selection *selection, const ViewOptions *options,
                           const HotPath *path) {
    const size_t width = options->width;
    enum { FIGURES = sizeof "100.0%  1.23 ms    " - 1, WIDEST = 100 };
    size_t places = 0;
    ARRAY_EACH(chain, path) {
        const size_t own = text_width(place_of(selection, options, &chain->last));
        places = MAX(places, own);
    }
    const size_t used = FIGURES + (places < width / 2 ? places : width / 2);
    const size_t room = width > used ? width - used : 0;
    return MIN(room, WIDEST);
}

static void add_chain(Table *table, const Selection *selection, const ViewOptions *options,
                      const HotChain *chain, Branches branches, size_t room) {
    const size_t indent = 2 * branches.count;
    const TreeNode *shown = &chain->last;
    const char *name = options->is_text ? name_chain(table, selection, chain,
                                                     room > indent ? room - indent : 0, &shown)
                                        : NULL;
    Cell *cells = table_add_row(table);
    cells[DEPTH] = cell_number(chain->last.depth);
    cells[TOTAL_SHARE] = cell_share(selection, shown->total);
    cells[TOTAL] = cell_number(shown->total);
    cells[SELF] = cell_number(shown->self);
    cells_for_count(&cells[CALLS], shown->count);
    cells[FIRST] = cell_text(selection_label(selection, chain->first.function)->name);
    cells[FRAMES] = cell_number(chain->length);
    cells_for_function(&cells[FUNCTION], selection, shown->function);
    cells[FUNCTION + FUNCTION_PLACE].text = place_of(selection, options, shown);
    cells[FUNCTION + FUNCTION_SHOWN] = cell_styled(
        name, selection_unit(selection, shown->function)->is_mine ? STYLE_STRONG : NULL);
    cells[FUNCTION + FUNCTION_SHOWN].guides = guides_draw(table, branches, true);
}

Table view_hot_path(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    HotPath path = hot_path_compute(selection, options->top);
    Branches *branches = memory_allocate(path.count + 1, sizeof *branches);
    const size_t room = measure_room(selection, options, &path);
    for (size_t i = 0; i < path.count; i++) {
        const TreeNode *last = &path.items[i].last;
        branches[i + 1] = last->parent ? branches_add(branches[last->parent], last->is_last_sibling)
                                       : (Branches){0};
        add_chain(&table, selection, options, &path.items[i], branches[i + 1], room);
    }
    free(branches);
    ARRAY_FREE(&path);
    return table;
}
