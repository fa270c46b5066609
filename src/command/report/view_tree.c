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
    SHORTEST_GAP = 3,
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

/* By node: whether it is the frame of a child process's command, or below one. */
static bool *find_children(const Profile *profile, const Tree *tree) {
    bool *is_in_child = memory_allocate(tree->nodes.count + 1, sizeof *is_in_child);
    Interner commands = {0};
    ARRAY_EACH(process, &profile->processes)
        interner_add(&commands, &process->command, sizeof(StringId));
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const TreeNode *node = &tree->nodes.items[i];
        const Function *function = &profile->functions.items[node->function];
        is_in_child[i + 1] =
            is_in_child[node->parent] ||
            (!function->module && interner_find(&commands, &function->name, sizeof(StringId)));
    }
    interner_free(&commands);
    return is_in_child;
}

/* Compiled code without source, which only leads on to one other node. */
static bool is_passed_through(const Selection *selection, const Tree *tree, size_t index) {
    const TreeNode *node = &tree->nodes.items[index];
    const Function *function = &selection->profile->functions.items[node->function];
    return index + 1 < tree->nodes.count && node[1].parent == index + 1 && !node->has_siblings &&
           !node[1].has_siblings && function->module && !node->count.is_known &&
           node->self <= selection->total.value / PRUNED_BELOW &&
           !profile_source(selection->profile, function->file, function->line);
}

/* A script's tree would drown in its commands' C. The last frame of each stretch stays. */
static size_t measure_gap(const Selection *selection, const Tree *tree, size_t first) {
    size_t length = 0;
    while (is_passed_through(selection, tree, first + length)) {
        length++;
    }
    return length > SHORTEST_GAP ? length - 1 : 0;
}

static void add_gap(Table *table, Branches branches, size_t length) {
    const char *text = interner_format(&table->strings, "(%zu frames without source)", length);
    table_add_row(table)[FUNCTION + FUNCTION_SHOWN] =
        cell_styled(draw(table, branches, false, text), STYLE_FAINT);
}

Table view_tree(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    Tree tree = tree_compute(selection, options->sort, options->top,
                             options->is_pruned ? selection->total.value / PRUNED_BELOW : 0);
    Branches *branches = memory_allocate(tree.nodes.count + 1, sizeof *branches);
    bool *is_in_child = find_children(selection->profile, &tree);
    size_t gap_end = 0;
    for (size_t i = 0; i < tree.nodes.count; i++) {
        const TreeNode *node = &tree.nodes.items[i];
        Branches own = branches[node->parent];
        if (node->has_siblings) {
            own = (Branches){own.continuing << 1 | !node->is_last_sibling, own.count + 1};
        }
        branches[i + 1] = own;
        if (options->is_pruned && is_in_child[i + 1] && i >= gap_end) {
            gap_end = i + measure_gap(selection, &tree, i);
            if (gap_end > i) {
                add_gap(&table, own, gap_end - i);
            }
        }
        if (i < gap_end) {
            continue;
        }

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
    free(is_in_child);
    free(branches);
    ARRAY_FREE(&tree.nodes);
    return table;
}
