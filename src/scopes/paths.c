/* The slow side of a probe: a thread's first call, a deeper stack, or a path that is new. */
#include <pthread.h>

#include "record/definitions.h"
#include "record/recorder.h"
#include "scopes/calls.h"
#include "scopes/control.h"

enum {
    FIRST_FRAMES = 64,
    MAX_FRAMES = 1 << 24,
    /*
     * Deeper than this, a function that is open already goes back to its node, which bounds the
     * tree under mutual recursion. Counts and inclusive times stay exact; exclusive ones blur.
     */
    FOLDING_DEPTH = 128,
    MAX_EDGES = 2 * TREE_MAX_NODES,
};

static pthread_key_t exit_key;

static size_t frames_size(const Calls *of) {
    return (size_t)(of->last - of->frames + 1) * sizeof(Frame);
}

static void end_thread(void *unused) {
    (void)unused;
    const SignalBits mask = thread_block_signals();
    if (calls.tree) {
        calls_set_foot(calls.frames, calls_top());
        calls_pop_to(calls.frames);
        forest_retire(calls.tree);
        edges_free(&calls.edges);
        system_free(calls.frames, frames_size(&calls));
        calls = (Calls){0};
        seam_stack_ = (SeamStack_){0};
    }
    system_mask(SIG_SETMASK, mask);
}

/* The child's open scopes go on, in a tree of its own. */
static void continue_in_child(void) {
    const SignalBits mask = thread_block_signals();
    const Frame *frame = calls.frames;
    const Frame *top = calls_top();
    calls = (Calls){0};
    seam_stack_ = (SeamStack_){0};
    seam_depth_ = 0;
    forest_abandon();
    while (frame != top && calls_make_room()) {
        if ((++frame)->flags & FRAME_IS_FIBER) {
            calls_push_foot(frame->fiber);
        } else {
            calls_push_again(frame, frame->node->function);
        }
    }
    system_mask(SIG_SETMASK, mask);
}

static void prepare_process(void) {
    recorder_prepare();
    pthread_key_create(&exit_key, end_thread);
    pthread_atfork(NULL, NULL, continue_in_child);
    calls_register_walker();
}

static bool begin_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
    Calls fresh = {.frames = system_allocate(FIRST_FRAMES * sizeof(Frame))};
    fresh.tree = fresh.frames ? forest_plant() : NULL;
    /* An edge that nothing finds, so that the table exists. */
    if (!fresh.tree ||
        !edges_add(&fresh.edges, fresh.tree, &(Edge){.parent = &fresh.tree->measures})) {
        return false;
    }

    fresh.last = fresh.frames + FIRST_FRAMES - 1;
    *fresh.frames = (Frame){.node = &fresh.tree->root, .cfa = UINTPTR_MAX};
    calls = fresh;
    calls_set_foot(calls.frames, calls.frames);
    pthread_setspecific(exit_key, calls.tree);
    return true;
}

static bool grow_frames(void) {
    const size_t size = frames_size(&calls);
    const long moved =
        size < MAX_FRAMES * sizeof(Frame)
            ? SYSCALL(mremap, (long)calls.frames, (long)size, (long)(2 * size), MREMAP_MAYMOVE)
            : -1;
    if (moved < 0) {
        return false;
    }
    Frame *frames = (Frame *)moved;
    Frame *foot = frames + (calls.foot - calls.frames);
    calls.last = frames + 2 * size / sizeof(Frame) - 1;
    calls.frames = frames;
    calls_set_foot(foot, foot + seam_depth_);
    return true;
}

bool calls_make_room(void) {
    if (seam_depth_ < calls.room) {
        return true;
    }
    const SignalBits mask = thread_block_signals();
    const bool has_room = calls.tree ? grow_frames() : begin_thread();
    system_mask(SIG_SETMASK, mask);
    if (has_room) {
        control_measure_probes();
    }
    return has_room;
}

static SeamFunction define(Identity identity, const Subject *subject) {
    const SeamSite_ *site = subject->site;
    /* All sites of one name get one function. */
    const uint64_t key =
        site ? identity_of_name(site->name, site->layer) : seam_key_add(0, identity);
    if (!site && !subject->native) {
        return subject->function;
    }
    SeamFunction function = seam_recall(key);
    if (function) {
        return function;
    }
    if (site) {
        function = definitions_add_scope(site->name, site->file, site->line, site->layer);
    } else {
        function = seam_function_define(
            &(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo), .native = subject->native});
    }
    seam_remember(key, function);
    return function;
}

/* Counts stay exact for each function, but lose their path and their time. */
static Edge overflow_edge(Identity identity, const Subject *subject) {
    Tree *tree = calls.tree;
    if (!tree->overflow) {
        seam_warn("A thread has too many call paths. The later ones are counted under (other "
                  "paths), and not timed.");
        tree->overflow = tree_add_node(
            tree, &tree->root, definitions_add_scope("(other paths)", NULL, 0, SEAM_LAYER_NATIVE),
            WIRE_NODE_COUNTED);
    }
    Edge edge = tree->overflow ? *edges_find(&calls.edges, tree->overflow, identity) : (Edge){0};
    if (edge.node || !tree->overflow || tree->node_count >= TREE_MAX_NODES) {
        return (Edge){.node = edge.node ? edge.node : tree->overflow};
    }
    edge = (Edge){
        .parent = tree->overflow,
        .identity = identity,
        .node = tree_add_node(tree, tree->overflow, define(identity, subject), WIRE_NODE_COUNTED)};
    return edge.node && edges_add(&calls.edges, tree, &edge) ? edge : (Edge){0};
}

/* The open node that a recursive call shares, or NULL if it gets its own. */
static WireNode *find_fold(Identity identity) {
    Frame *top = calls_top();
    /* The second call in a row has a node, for the edge from the function to itself. */
    if (top->identity == identity && top[-1].identity == identity) {
        return top->node;
    }
    for (; calls_top()->node->depth >= FOLDING_DEPTH && top > calls.frames; top--) {
        if (top->identity == identity) {
            return top->node;
        }
    }
    return NULL;
}

static Edge add_edge(Identity identity, unsigned flags, const Subject *subject) {
    const WireNode *parent = calls.foot[seam_depth_].node;
    const bool is_timed = (flags & SEAM_TIMED) && calls_top()->identity != identity;
    const WireNodeKind kind = !is_timed                ? WIRE_NODE_COUNTED
                              : flags & FRAME_IS_PHASE ? WIRE_NODE_PHASE
                                                       : WIRE_NODE_TIMED;
    const bool is_full =
        parent->depth >= TREE_MAX_DEPTH || calls.tree->node_count >= TREE_MAX_PATHS;
    Edge edge = {.parent = parent, .identity = identity, .node = find_fold(identity)};
    if (!edge.node && is_full) {
        edge.node = overflow_edge(identity, subject).node;
    } else if (!edge.node) {
        edge.node = tree_add_node(calls.tree, parent, define(identity, subject), kind);
    }
    edge.is_timed = edge.node && wire_node_is_timed(edge.node);
    if (edge.node && calls.tree->edge_count < MAX_EDGES) {
        edges_add(&calls.edges, calls.tree, &edge);
    }
    return edge;
}

Edge calls_find_edge(Identity identity, unsigned flags, const Subject *subject) {
    const Edge *known = edges_find(&calls.edges, calls_top()->node, identity);
    if (!known->parent && calls.tree->edge_count >= MAX_EDGES && calls.tree->overflow) {
        known = edges_find(&calls.edges, calls.tree->overflow, identity);
    }
    if (known->parent) {
        return *known;
    }
    recorder_sample_here();
    const SignalBits mask = thread_block_signals();
    const Edge edge = add_edge(identity, flags, subject);
    system_mask(SIG_SETMASK, mask);
    return edge;
}

WireNode *calls_find_measure(const char *name, WireNodeKind kind) {
    Tree *tree = calls.tree || calls_make_room() ? calls.tree : NULL;
    if (!tree) {
        return NULL;
    }
    Edge edge = {.parent = &tree->measures, .identity = identity_of_name(name, kind)};
    edge.node = edges_find(&calls.edges, edge.parent, edge.identity)->node;
    if (edge.node || tree->node_count >= TREE_MAX_NODES) {
        return edge.node;
    }
    const SignalBits mask = thread_block_signals();
    edge.node = tree_add_node(
        tree, edge.parent,
        define(edge.identity,
               &(Subject){.site = &(SeamSite_){.name = name, .layer = SEAM_LAYER_NATIVE}}),
        kind);
    edge.node = edge.node && edges_add(&calls.edges, tree, &edge) ? edge.node : NULL;
    system_mask(SIG_SETMASK, mask);
    return edge.node;
}
