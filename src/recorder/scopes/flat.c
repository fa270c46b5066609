#include "scopes/flat.h"

#include "api/definitions.h"

enum {
    MAX_WITH_CALLERS = TREE_MAX_FLAT / 4, /* past this, a new call is not told by its caller */
    KEPT_NODES = 8,                       /* for the last function, and for (other scopes) */
};

/* No site or function is at these addresses. The second is added to a WireNodeKind. */
enum { CUT_IDENTITY = 1, OTHER_SCOPES_IDENTITY };

static WireNode *find(const WireNode *parent, Identity identity) {
    return parent ? edges_find(&calls.edges, parent, identity)->node : NULL;
}

static WireNode *find_total(SeamFunction function) {
    return find(&calls.tree->totals, function);
}

static bool keeps_callers(void) {
    return calls.tree->flat_count < MAX_WITH_CALLERS;
}

static bool is_full(void) {
    return calls.tree->flat_count >= TREE_MAX_FLAT - KEPT_NODES;
}

WireNode *flat_find_node(const WireNode *caller, Identity identity, WireNodeKind kind) {
    if (!node_is_flat(caller) && !find(caller, CUT_IDENTITY)) {
        return NULL;
    }
    const WireNode *root = calls.tree->flat_root;
    WireNode *node = find(caller->function ? find_total(caller->function) : root, identity);
    node = node || keeps_callers() ? node : find(root, identity);
    return node || !is_full() ? node : find(root, OTHER_SCOPES_IDENTITY + kind);
}

/* The node at the end of `edge`, which is made under `parent` if it is new. */
static WireNode *obtain(const Edge *edge, const WireNode *parent, SeamFunction function,
                        WireNodeKind kind) {
    Edge key = *edge;
    key.node = find(key.parent, key.identity);
    if (key.node || !parent) {
        return key.node;
    }
    key.node = tree_add_node(calls.tree, parent, function, kind);
    calls.tree->flat_count += kind != WIRE_NODE_CUT;
    return key.node && edges_add(&calls.edges, calls.tree, &key) ? key.node : NULL;
}

static WireNode *obtain_total(SeamFunction function) {
    return obtain(&(Edge){.parent = &calls.tree->totals, .identity = function},
                  calls.tree->flat_root, function, WIRE_NODE_TOTAL);
}

static SeamFunction define_scope(const char *name) {
    return calls_define(0,
                        &(Subject){.site = &(SeamSite_){.name = name, .layer = SEAM_LAYER_NATIVE}});
}

static bool add_root(Tree *tree) {
    tree->flat_root =
        tree_add_node(tree, &tree->root, define_scope("(other paths)"), WIRE_NODE_TOTAL);
    if (tree->flat_root) {
        tree->flat_root->depth = FLAT_DEPTH;
    }
    return tree->flat_root != NULL;
}

WireNode *flat_add_node(const WireNode *caller, Identity identity, WireNodeKind kind,
                        SeamFunction function) {
    Tree *tree = calls.tree;
    if (!tree->flat_root && !add_root(tree)) {
        return NULL;
    }
    if (!node_is_flat(caller) && !obtain(&(Edge){.parent = caller, .identity = CUT_IDENTITY},
                                         caller, tree->flat_root->function, WIRE_NODE_CUT)) {
        return NULL;
    }
    WireNode *node = flat_find_node(caller, identity, kind);
    if (node) {
        return node;
    }
    if (is_full()) {
        seam_warn("A thread has too many different scopes. The later calls are added up as (other "
                  "scopes), and are missing from their own functions. Use fewer names.");
        identity = OTHER_SCOPES_IDENTITY + kind;
        function = define_scope("(other scopes)");
    }
    const WireNode *parent =
        caller->function && keeps_callers() ? obtain_total(caller->function) : tree->flat_root;
    return obtain_total(function)
               ? obtain(&(Edge){.parent = parent, .identity = identity}, parent, function, kind)
               : NULL;
}

/* The cut under the innermost frame that is in the tree. `top` is flat, and may be far above it. */
static WireNode *find_cut(const Frame *top) {
    const Frame *in_tree = node_is_flat(top[-1].node) ? calls.frames : top - 1;
    while (top - in_tree > 1) {
        const Frame *middle = in_tree + (top - in_tree) / 2;
        *(node_is_flat(middle->node) ? &top : &in_tree) = middle;
    }
    return find(in_tree->node, CUT_IDENTITY);
}

SeamToken flat_start_clocks(Frame *frame, SeamToken token) {
    WireNode *node = frame->node;
    WireNode *outer = calls.timed_flat_node;
    WireNode *total = find_total(node->function);
    calls.cut = outer ? calls.cut : find_cut(frame);
    const bool is_outermost =
        total->sums.ticks >= 0 && !tree_path_has(calls.tree, calls.cut, node->function, true);
    const int64_t now = forest_now();
    if (outer) {
        outer->sums.ticks += now;
    } else {
        calls.cut->sums.ticks -= now;
    }
    if (is_outermost) {
        total->sums.ticks -= now;
        total->sums.count += node->kind == WIRE_NODE_PHASE;
    }
    node->sums.ticks -= now;
    calls.timed_flat_node = node;
    frame->flags |= FRAME_IS_RUNNING | FRAME_IS_FLAT | (is_outermost ? FRAME_RUNS_TOTAL : 0);
    frame->paused = outer ? outer->id : 0;
    frame->started = now;
    return token;
}

void flat_stop_clocks(const Frame *frame, int64_t now) {
    calls.timed_flat_node = tree_node(calls.tree, frame->paused);
    if (calls.timed_flat_node) {
        calls.timed_flat_node->sums.ticks -= now;
    } else {
        calls.cut->sums.ticks += now;
    }
    if (frame->flags & FRAME_RUNS_TOTAL) {
        WireNode *total = find_total(frame->node->function);
        total->sums.ticks += now;
        if (frame->flags & FRAME_IS_PHASE) {
            calls_end_phase(total, now - frame->started);
        }
    }
}

/* A total's `last` is the number of the last sample that met its function, so each counts once. */
void flat_add_sample(int64_t weight) {
    const Frame *top = calls_top();
    const int64_t sample = ++calls.flat_samples;
    find_cut(top)->sums.sampled += weight;
    for (const Frame *frame = calls.frames + 1; frame <= top; frame++) {
        WireNode *total = frame->node == frame[-1].node ? NULL : find_total(frame->node->function);
        if (total && total->last != sample) {
            total->last = sample;
            total->sums.sampled += node_is_flat(frame->node) ? weight : 0;
        }
    }
}
