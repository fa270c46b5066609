#include "remote/confirmation.h"

#include "walk/deep.h"

/*
 * An edge's score rises if over one in twelve later reads have it. Trust takes more than one such
 * read, which a torn edge can have by chance.
 */
enum { HIT = 11, MISS = -1, TRUSTED = 3 * HIT, GIVEN_UP = -3 * HIT, LOWEST = -10 * HIT };

static WireScriptFrame *frame_at(ScriptStack stack, size_t depth) {
    return &stack.frames[stack.count - 1 - depth];
}

static uint64_t edge_of(SeamFunction caller, SeamFunction callee) {
    return (uint64_t)caller << 32 | callee;
}

/* The edge that leads to the frame at `depth`. The outermost frame has one too, from no caller. */
static uint64_t edge_at(ScriptStack stack, size_t depth) {
    const SeamFunction caller = depth > 0 ? frame_at(stack, depth - 1)->function : UINT32_MAX;
    return edge_of(caller, frame_at(stack, depth)->function);
}

static uint64_t key_of(uint64_t edge) {
    return seam_key_add(seam_key_add(0, (uintptr_t)key_of), edge);
}

static int32_t score_of(uint64_t edge) {
    return (int32_t)seam_recall(key_of(edge));
}

void seam_call_confirm(SeamFunction caller, SeamFunction callee) {
    if (caller && callee) {
        seam_remember(key_of(edge_of(caller, callee)), TRUSTED);
    }
}

static bool is_trusted(ScriptStack stack, size_t depth) {
    const bool is_across_cut =
        stack.is_cut && stack.count - depth == deep_cut_index(WIRE_MAX_FRAMES);
    return is_across_cut || score_of(edge_at(stack, depth)) >= TRUSTED;
}

size_t confirmation_extend(ScriptStack stack, size_t depth) {
    while (depth < stack.count && is_trusted(stack, depth)) {
        depth++;
    }
    return depth;
}

static bool is_same_place(const WireScriptFrame *frame, const WireScriptFrame *other) {
    return frame->line == other->line && frame->offset == other->offset;
}

/*
 * Whether two frames are the same function, called from the same place. In a torn read the caller
 * is often at no call at all, and will not be there again.
 */
static bool is_same_call(ScriptStack stack, size_t depth, ScriptStack again, size_t again_depth) {
    return edge_at(stack, depth) == edge_at(again, again_depth) &&
           (depth == 0 ||
            is_same_place(frame_at(stack, depth - 1), frame_at(again, again_depth - 1)));
}

size_t confirmation_common_depth(ScriptStack stack, ScriptStack again) {
    size_t depth = 0;
    while (depth < stack.count && depth < again.count && frame_at(stack, depth)->function &&
           is_same_call(stack, depth, again, depth)) {
        depth++;
    }
    return depth;
}

bool confirmation_continues(ScriptStack stack, size_t depth, ScriptStack again) {
    return depth > 0 && again.count > depth && confirmation_common_depth(stack, again) >= depth &&
           is_same_place(frame_at(stack, depth - 1), frame_at(again, depth - 1)) &&
           confirmation_extend(again, depth) == again.count;
}

/* The first depth at which `again` has that call of `stack`, or its count. */
static size_t find_call(ScriptStack stack, size_t depth, ScriptStack again) {
    size_t found = 0;
    while (found < again.count && !is_same_call(stack, depth, again, found)) {
        found++;
    }
    return found;
}

bool confirmation_score(ScriptStack stack, ScriptStack again) {
    bool is_undecided = false;
    for (size_t depth = 0; depth < stack.count && frame_at(stack, depth)->function; depth++) {
        const uint64_t edge = edge_at(stack, depth);
        if (!is_trusted(stack, depth) && find_call(stack, depth, stack) == depth) {
            const int32_t score =
                score_of(edge) + (find_call(stack, depth, again) < again.count ? HIT : MISS);
            seam_remember(key_of(edge), (uint32_t)(score < LOWEST ? LOWEST : score));
            is_undecided |= score > GIVEN_UP && score < TRUSTED;
        }
    }
    return is_undecided;
}

void confirmation_fill_in(ScriptStack stack, ScriptStack again, SeamFunction last_old) {
    for (size_t depth = 0; depth < stack.count && depth < again.count; depth++) {
        WireScriptFrame *frame = frame_at(stack, depth);
        const WireScriptFrame *later = frame_at(again, depth);
        if (!frame->function && later->function > last_old) {
            *frame = (WireScriptFrame){.function = later->function,
                                       .line = later->line,
                                       .offset = later->offset,
                                       .host = frame->host};
        } else if (frame->function != later->function) {
            return;
        }
    }
}
