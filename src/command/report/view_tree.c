/* The call tree. It is indented only where it branches, so that deep stacks fit. */
#include "analysis/tree.h"
#include "base/memory.h"
#include "report/views.h"
#include "table/guides.h"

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
    SHORTEST_GAP = 3,
    /* A branch that would get deeper than the second is moved to the end, from the first on. */
    MOVED_DEPTH = 8,
    DEEPEST = 12,
};

/* What text needs to know of a node. */
typedef struct NodeLayout {
    Branches branches;
    size_t height;    /* how many more branches its deepest descendant lies on */
    size_t end;       /* the index after its last descendant */
    bool is_in_child; /* it is the frame of a child process's command, or below one */
} NodeLayout;

typedef struct TreeWriter {
    Table *table;
    const Selection *selection;
    const ViewOptions *options;
    Tree tree;
    NodeLayout *layouts; /* by index plus one */
    ARRAY(size_t) moved; /* the nodes whose descendants come later */
} TreeWriter;

static void measure_nodes(TreeWriter *writer) {
    const Tree *tree = &writer->tree;
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const TreeNode *node = &tree->nodes.items[i];
        writer->layouts[i + 1] = (NodeLayout){
            .end = i + 1,
            .is_in_child = writer->layouts[node->parent].is_in_child ||
                           selection_unit(writer->selection, node->function)->is_command};
    }
    for (size_t i = tree->nodes.count; i-- > 0;) {
        const NodeLayout *own = &writer->layouts[i + 1];
        NodeLayout *parent = &writer->layouts[tree->nodes.items[i].parent];
        const size_t height = own->height + tree->nodes.items[i].has_siblings;
        parent->height = MAX(parent->height, height);
        parent->end = MAX(parent->end, own->end);
    }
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

static void add_remark(Table *table, Branches branches, const char *text) {
    Cell *cell = &table_add_row(table)[FUNCTION + FUNCTION_SHOWN];
    *cell = cell_styled(text, STYLE_FAINT);
    cell->guides = guides_draw(table, branches, false);
}

static void add_node(TreeWriter *writer, const TreeNode *node, const char *guides) {
    Cell *cells = table_add_row(writer->table);
    cells[DEPTH] = cell_number(node->depth);
    cells[TOTAL_SHARE] = cell_share(writer->selection, node->total);
    cells[TOTAL] = cell_number(node->total);
    cells[SELF_SHARE] = cell_share(writer->selection, node->self);
    cells[SELF_SHARE].style = node->self ? NULL : STYLE_FAINT;
    cells[SELF] = cell_number(node->self);
    cells_for_count(&cells[CALLS], node->count);
    cells_for_function(&cells[FUNCTION], writer->selection, node->function);
    cells[FUNCTION + FUNCTION_SHOWN].guides = guides;
}

static void add_nodes(TreeWriter *writer, size_t first, size_t end) {
    Table *table = writer->table;
    size_t gap_end = 0;
    for (size_t i = first; i < end; i++) {
        const TreeNode *node = &writer->tree.nodes.items[i];
        NodeLayout *own = &writer->layouts[i + 1];
        const Branches outer = writer->layouts[node->parent].branches;
        own->branches = node->has_siblings ? branches_add(outer, node->is_last_sibling) : outer;
        if (writer->options->is_pruned && own->is_in_child && i >= gap_end) {
            gap_end = i + measure_gap(writer->selection, &writer->tree, i);
            if (gap_end > i) {
                add_remark(
                    table, own->branches,
                    interner_format(&table->strings, "(%zu frames without source)", gap_end - i));
            }
        }
        if (i < gap_end) {
            continue;
        }
        add_node(writer, node,
                 writer->options->is_text ? guides_draw(table, own->branches, node->has_siblings)
                                          : NULL);
        if (writer->options->is_text && own->branches.count >= MOVED_DEPTH &&
            own->branches.count + own->height > DEEPEST) {
            ARRAY_PUSH(&writer->moved, i);
            add_remark(
                table, own->branches,
                interner_format(&table->strings, "(continued at [%zu])", writer->moved.count));
            i = own->end - 1;
        }
    }
}

/* Each starts again at the margin, and may have branches of its own that are moved. */
static void add_moved_nodes(TreeWriter *writer) {
    for (size_t number = 1; number <= writer->moved.count; number++) {
        const size_t index = writer->moved.items[number - 1];
        table_add_row(writer->table);
        add_node(writer, &writer->tree.nodes.items[index],
                 interner_format(&writer->table->strings, "[%zu] ", number));
        writer->layouts[index + 1].branches = (Branches){0};
        add_nodes(writer, index + 1, writer->layouts[index + 1].end);
    }
}

Table view_tree(const Selection *selection, const ViewOptions *options) {
    Table table = TABLE_OF(selection->unit, columns);
    TreeWriter writer = {
        .table = &table,
        .selection = selection,
        .options = options,
        .tree = tree_compute(selection, options->sort, options->top,
                             options->is_pruned ? selection->total.value / PRUNED_BELOW : 0)};
    const size_t hidden = writer.tree.hidden_count;
    writer.layouts = memory_allocate(writer.tree.nodes.count + 1, sizeof *writer.layouts);
    measure_nodes(&writer);
    add_nodes(&writer, 0, writer.tree.nodes.count);
    add_moved_nodes(&writer);
    table.footnote = "A function without a branch mark is called by the one above it.";
    if (hidden > 0) {
        table.footnote = interner_format(
            &table.strings, "%s Not shown: %s smaller node%s (--top 0 shows all).", table.footnote,
            number_count((int64_t)hidden).text, plural((int64_t)hidden));
    }
    free(writer.layouts);
    ARRAY_FREE(&writer.moved);
    ARRAY_FREE(&writer.tree.nodes);
    return table;
}
