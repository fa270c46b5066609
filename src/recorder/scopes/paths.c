/* The slow side of a probe: a thread's first call, a deeper stack, or a path that is new. */
#include <pthread.h>

#include "api/definitions.h"
#include "record/recorder.h"
#include "scopes/control.h"
#include "scopes/flat.h"

enum {
    FIRST_FRAMES = 64,
    MAX_FRAMES = 1 << 24,
    RECURSION_DEPTH = 128, /* deeper mutual recursion is flat, or it would use up the paths */
    MAX_EDGES = 1 << 17,   /* past this, a flat call's node is looked up each time */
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
        sys_free(calls.frames, frames_size(&calls));
        calls = (Calls){0};
        seam_stack_ = (SeamStack_){0};
    }
    sys_mask(SIG_SETMASK, mask);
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
    sys_mask(SIG_SETMASK, mask);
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
    Calls fresh = {.frames = sys_allocate(FIRST_FRAMES * sizeof(Frame))};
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
    sys_mask(SIG_SETMASK, mask);
    if (has_room) {
        control_measure_probes();
    }
    return has_room;
}

SeamFunction calls_define(Identity identity, const Subject *subject) {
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

static WireNodeKind kind_of(unsigned flags) {
    return !(flags & SEAM_TIMED)    ? WIRE_NODE_COUNTED
           : flags & FRAME_IS_PHASE ? WIRE_NODE_PHASE
                                    : WIRE_NODE_TIMED;
}

static Edge edge_to(WireNode *node, Identity identity) {
    return (Edge){.parent = calls_top()->node,
                  .identity = identity,
                  .node = node,
                  .is_timed = node && wire_node_is_timed(node),
                  .is_flat = node && node_is_flat(node)};
}

/* Whether a call from the top frame has to be flat. */
static bool is_out_of_room(Identity identity, SeamFunction function) {
    const Frame *top = calls_top();
    return calls.tree->path_count >= TREE_MAX_PATHS || top->node->depth >= TREE_MAX_DEPTH ||
           (top->node->depth >= RECURSION_DEPTH && top->identity != identity &&
            tree_path_has(calls.tree, top->node, function, false));
}

/* Depth costs a counted scope nothing: its time is from samples, whose stacks are whole. */
static void warn_of_flat_call(bool is_timed) {
    static atomic_flag has_warned_of_paths;
    static atomic_flag has_warned_of_depth;
    if (calls.tree->path_count >= TREE_MAX_PATHS) {
        if (!atomic_flag_test_and_set(&has_warned_of_paths)) {
            seam_warn("A thread has too many call paths. The later ones start at (other paths). "
                      "Each function's own count, times and volume are still exact.");
        }
    } else if (is_timed && !atomic_flag_test_and_set(&has_warned_of_depth)) {
        seam_warn("Some call paths are too deep, and go on at (other paths). Each function's own "
                  "count, times and volume are still exact.");
    }
}

static WireNode *add_node(Identity identity, unsigned flags, const Subject *subject) {
    const Frame *top = calls_top();
    const bool is_recursive = !node_is_flat(top->node) && top->identity == identity;
    /* The second call in a row has a node, for the edge from the function to itself. */
    if (is_recursive && top[-1].identity == identity) {
        return top->node;
    }
    const SeamFunction function = calls_define(identity, subject);
    if (is_out_of_room(identity, function)) {
        warn_of_flat_call(flags & SEAM_TIMED);
        return flat_add_node(top->node, identity, kind_of(flags), function);
    }
    calls.tree->path_count++;
    return tree_add_node(calls.tree, top->node, function,
                         is_recursive ? WIRE_NODE_COUNTED : kind_of(flags));
}

Edge calls_find_edge(Identity identity, unsigned flags, const Subject *subject) {
    const Edge *known = edges_find(&calls.edges, calls_top()->node, identity);
    if (known->parent) {
        return *known;
    }
    const bool has_room = calls.tree->edge_count < MAX_EDGES;
    WireNode *flat = has_room ? NULL : flat_find_node(calls_top()->node, identity, kind_of(flags));
    if (flat) {
        return edge_to(flat, identity);
    }
    recorder_sample_here();
    const SignalBits mask = thread_block_signals();
    const Edge edge = edge_to(add_node(identity, flags, subject), identity);
    if (edge.node && (has_room || !edge.is_flat)) {
        edges_add(&calls.edges, calls.tree, &edge);
    }
    sys_mask(SIG_SETMASK, mask);
    return edge;
}

WireNode *calls_find_measure(const char *name, WireNodeKind kind) {
    Tree *tree = calls.tree || calls_make_room() ? calls.tree : NULL;
    if (!tree) {
        return NULL;
    }
    Edge edge = {.parent = &tree->measures, .identity = identity_of_name(name, kind)};
    edge.node = edges_find(&calls.edges, edge.parent, edge.identity)->node;
    if (edge.node || tree->measure_count >= TREE_MAX_MEASURES) {
        return edge.node;
    }
    tree->measure_count++;
    const SignalBits mask = thread_block_signals();
    edge.node = tree_add_node(
        tree, edge.parent,
        calls_define(edge.identity,
                     &(Subject){.site = &(SeamSite_){.name = name, .layer = SEAM_LAYER_NATIVE}}),
        kind);
    edge.node = edge.node && edges_add(&calls.edges, tree, &edge) ? edge.node : NULL;
    sys_mask(SIG_SETMASK, mask);
    return edge.node;
}
