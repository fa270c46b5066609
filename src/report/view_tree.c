/* The call tree. It is indented only where it branches, so that deep stacks fit. */
#include "analysis/tree.h"
#include "base/memory.h"
#include "report/views.h"

enum { DEPTH, TOTAL_SHARE, TOTAL, SELF_SHARE, SELF, CALLS, VOLUME, FUNCTION };

static const TableColumn columns[] = {
    {"depth", NULL, COLUMN_ID, 0},
    {"total_percent", "total", COLUMN_SHARE, 0},
    {"total", "", COLUMN_AMOUNT, 3},
    {"self_percent", "self", COLUMN_SHARE, 1},
    {"self", NULL, COLUMN_AMOUNT, 0},
    COUNT_COLUMNS,
    FUNCTION_COLUMNS(2),
};

enum {
    PRUNED_BELOW = 200, /* as a fraction of the total: 0.5% */
    MAX_GUIDES = 12,
};

/* The branches that a node lies on, the innermost in bit 0. A bit is set if more follow there. */
typedef struct Branches {
    uint64_t continuing;
    size_t count;
} Branches;

static const char *draw(Table *table, Branches branches, bool is_fork, const char *name) {
    char guides[(MAX_GUIDES + 1) * sizeof "├─ "] = "";
    char *end = branches.count > MAX_GUIDES ? stpcpy(guides, "… ") : guides;
    for (size_t level = branches.count < MAX_GUIDES ? branches.count : MAX_GUIDES; level-- > 0;) {
        static const char *const pieces[2][2] = {{"  ", "│ "}, {"└ ", "├ "}};
        end = stpcpy(end, pieces[is_fork && level == 0][branches.continuing >> level & 1]);
    }
    return interner_format(&table->strings, "%s%s", guides, name);
}

Table view_tree(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Tree tree = tree_compute(selection, options->sort, options->top,
                             options->is_pruned ? selection->total.value / PRUNED_BELOW : 0);
    Branches *branches = memory_allocate(tree.nodes.count + 1, sizeof *branches);
    for (size_t i = 0; i < tree.nodes.count; i++) {
        const TreeNode *node = &tree.nodes.items[i];
        Branches own = branches[node->parent];
        if (node->has_siblings) {
            own = (Branches){own.continuing << 1 | !node->is_last_sibling, own.count + 1};
        }
        branches[i + 1] = own;

        Cell *cells = table_add_row(&table);
        cells[DEPTH] = cell_number(node->depth);
        cells[TOTAL_SHARE] = cell_share(selection, node->total);
        cells[TOTAL] = cell_number(node->total);
        cells[SELF_SHARE] = cell_share(selection, node->self);
        cells[SELF_SHARE].style = node->self ? NULL : STYLE_FAINT;
        cells[SELF] = cell_number(node->self);
        cells_for_count(&cells[CALLS], node->count);
        cells_for_function(&cells[FUNCTION], selection, node->function);
        cells[FUNCTION + FUNCTION_SHOWN].text =
            draw(&table, own, node->has_siblings, cells[FUNCTION + FUNCTION_KEY].text);
    }
    table.footnote = "A function without a branch mark is called by the one above it.";
    if (tree.hidden_count > 0) {
        table.footnote = interner_format(
            &table.strings, "%s Not shown: %s smaller node%s (--top 0 shows all).", table.footnote,
            number_count((int64_t)tree.hidden_count).text, plural((int64_t)tree.hidden_count));
    }
    free(branches);
    ARRAY_FREE(&tree.nodes);
    return table;
}
