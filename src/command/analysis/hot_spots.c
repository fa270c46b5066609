#include "analysis/hot_spots.h"

#include "analysis/addresses.h"

typedef struct Finder {
    const Selection *selection;
    Interner spots;
    SpotHits *hits;             /* or NULL */
    ARRAY(CodeId) native_codes; /* by function and address */
    ARRAY(const Location *) frames;
} Finder;

/* NULL if its function is not listed. */
static Spot *spot_of(Finder *finder, SpotKey key, const Location *frame) {
    if (!selection_lists(finder->selection, key.function)) {
        return NULL;
    }
    Spot *spot = interner_put(&finder->spots, &key, sizeof key);
    spot->key = key;
    spot->file = frame->file;
    spot->line = frame->line;
    return spot;
}

static void add_spot(Finder *finder, SpotKey key, const Location *frame, const Path *path,
                     bool is_self) {
    Spot *spot = spot_of(finder, key, frame);
    if (!spot) {
        return;
    }
    if (spot->last_stack != path->stack) {
        spot->last_stack = path->stack;
        spot->total += path->cost.value;
    }
    if (is_self && spot->last_self != path->stack) {
        spot->last_self = path->stack;
        cost_add(&spot->self, &path->cost);
        if (finder->hits) {
            ARRAY_PUSH(finder->hits, (SpotHit){key, path->stack});
        }
    }
}

static SpotKey key_of(const Location *frame, Level level) {
    return level == LEVEL_SOURCE
               ? (SpotKey){frame->function, frame->line ? frame->file : 0, frame->line}
               : (SpotKey){frame->function, 0, frame->bytecode};
}

static void add_frames(Finder *finder, const Path *path, Level level) {
    ARRAY_EACH(frame, &path->frames)
        add_spot(finder, key_of(frame, level), frame, path, frame == ARRAY_LAST(&path->frames));
}

/* A graph has no callers on its stacks. Recursion may count a call again, so there is a limit. */
static void add_edges(Finder *finder, Level level) {
    const Graph *graph = &finder->selection->graph;
    ARRAY_EACH(edge, &graph->edges) {
        const Location *site = &finder->selection->profile->locations.items[edge->site];
        Spot *spot = edge->value > 0 ? spot_of(finder, key_of(site, level), site) : NULL;
        if (spot) {
            spot->total = sum_up_to(spot->total, edge->value, graph->nodes[site->function].total);
        }
    }
}

/* ---- Machine code ---- */

static int compare_codes(const Code *a, const Code *b) {
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->address, b->address);
}

static int compare_ids(const void *left, const void *right, void *codes) {
    return compare_codes((const Code *)codes + *(const CodeId *)left,
                         (const Code *)codes + *(const CodeId *)right);
}

typedef struct Sought {
    const Code *codes;
    Code code;
} Sought;

static int compare_with_sought(const void *id, const void *key, void *context) {
    (void)context;
    const Sought *sought = key;
    return compare_codes(&sought->codes[*(const CodeId *)id], &sought->code);
}

/* The last code of a native frame's function that starts at or before the frame's address. */
static CodeId find_native_code(const Finder *finder, const Location *frame) {
    const Code *codes = finder->selection->profile->codes.items;
    const Sought sought = {codes, {.function = frame->function, .address = frame->address}};
    const CodeId *id = ARRAY_LAST_UP_TO(&finder->native_codes, &sought, compare_with_sought);
    return id && codes[*id].function == frame->function ? *id : 0;
}

/* The code and the position of a frame that is not inlined. The code is zero if none is known. */
static SpotKey locate(const Finder *finder, const Location *frame) {
    const CodeId id = frame->code ? frame->code : find_native_code(finder, frame);
    const Code *code = &finder->selection->profile->codes.items[id];
    const uint64_t offset = frame->address - code->address;
    const bool is_interpreted =
        frame->code && frame->layer == SEAM_LAYER_SCRIPT && frame->function != code->function;
    return offset < code->size && !is_interpreted
               ? (SpotKey){.whole = id, .position = (uint32_t)offset + 1}
               : (SpotKey){0};
}

static bool is_machine_frame(const Location *frame) {
    return !frame->is_inlined && frame->address;
}

/* Whether an internal frame is the code of the shown one above it: a trace, or a builtin's C. */
static bool implements(const Profile *profile, const Location *frame, const Location *shown) {
    const bool is_native = profile->functions.items[shown->function].module != 0;
    return frame->layer != SEAM_LAYER_SCRIPT && (frame->code || is_native);
}

/* Lists the frames, innermost first, and returns the one whose instruction was running, if any. */
static const Location *list_all_frames(Finder *finder, StackId stack) {
    const Profile *profile = finder->selection->profile;
    StackId running = addresses_running(profile, stack);
    while (profile_leaf(profile, running)->is_inlined) {
        running = profile->stacks.items[running].parent;
    }
    finder->frames.count = 0;
    for (; stack; stack = profile->stacks.items[stack].parent) {
        ARRAY_PUSH(&finder->frames, profile_leaf(profile, stack));
    }
    return profile_leaf(profile, running);
}

static void add_machine_frames(Finder *finder, const Path *path) {
    const Location *running = list_all_frames(finder, path->stack);
    const Location *shown = NULL;
    SpotKey key = {0};
    bool is_self = false;
    for (size_t i = finder->frames.count; i-- > 0;) {
        const Location *frame = finder->frames.items[i];
        if (is_machine_frame(frame)) {
            key = locate(finder, frame);
            /* The script frames that a trace runs have its address too. */
            is_self = frame == running ||
                      (frame->is_internal && frame->code && frame->address == running->address);
        }
        const bool has_code = key.whole && (frame->is_inlined || is_machine_frame(frame));
        const bool folds = has_code && !frame->is_inlined && frame->is_internal && shown &&
                           implements(finder->selection->profile, frame, shown);
        const FunctionId owners[] = {has_code ? frame->function : 0, folds ? shown->function : 0};
        for (size_t owner = 0; owner < 2 && owners[owner]; owner++) {
            key.function = owners[owner];
            add_spot(finder, key, frame, path, is_self);
        }
        shown = frame->is_internal ? shown : frame;
    }
}

int spot_compare(const void *left, const void *right, void *context) {
    (void)context;
    const SpotKey *a = left;
    const SpotKey *b = right;
    int order = COMPARE(a->function, b->function);
    order = order ? order : COMPARE(a->whole, b->whole);
    return order ? order : COMPARE(a->position, b->position);
}

Spots spots_trace(const Selection *selection, Level level, SpotHits *hits) {
    const Profile *profile = selection->profile;
    Finder finder = {.selection = selection, .spots = INTERNER_OF(Spot), .hits = hits};
    for (CodeId id = 1; id < profile->codes.count; id++) {
        if (profile->codes.items[id].module) {
            ARRAY_PUSH(&finder.native_codes, id);
        }
    }
    ARRAY_SORT(&finder.native_codes, compare_ids, profile->codes.items);
    SELECTION_EACH(path, selection) {
        if (level == LEVEL_ASM) {
            add_machine_frames(&finder, &path);
        } else {
            add_frames(&finder, &path, level);
        }
    }
    if (level != LEVEL_ASM) {
        add_edges(&finder, level);
    }
    Spots spots = {0};
    INTERNER_EACH(id, &finder.spots)
        ARRAY_PUSH(&spots, *(const Spot *)interner_at(&finder.spots, id));
    ARRAY_SORT(&spots, spot_compare, NULL);
    interner_free(&finder.spots);
    ARRAY_FREE(&finder.native_codes);
    ARRAY_FREE(&finder.frames);
    return spots;
}

Spots spots_compute(const Selection *selection, Level level) {
    return spots_trace(selection, level, NULL);
}
