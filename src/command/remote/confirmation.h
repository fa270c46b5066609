/*
 * Tells the script stacks that a running thread had from torn reads, which mix several moments.
 *
 * A second read cannot be required to give the same stack, since most calls are over by then. So
 * the unit of trust is the edge of the call graph: a caller and its callee. A true edge keeps
 * coming back in second reads, and a torn one hardly ever does. A stack of trusted edges needs no
 * second read.
 *
 * Scores are kept with seam_remember, so these functions need host_select.
 */
#pragma once

#include "wire/wire.h"

/* What one walk has found, innermost first. */
typedef struct ScriptStack {
    WireScriptFrame *frames;
    size_t count;
    bool is_cut;
} ScriptStack;

/* Given that the outermost `depth` frames are true, how many are, by the edges that are trusted. */
size_t confirmation_extend(ScriptStack stack, size_t depth);

/* How many outermost frames are readable, and the same calls in both. */
size_t confirmation_common_depth(ScriptStack stack, ScriptStack again);

/*
 * Whether `again` has the outermost `depth` frames of `stack`, all at the same places, and trusted
 * frames inside them.
 */
bool confirmation_continues(ScriptStack stack, size_t depth, ScriptStack again);

/*
 * Scores each edge of `stack` that is not trusted yet, by whether a later read has it too. Returns
 * whether another read would help: some edge is still neither trusted nor given up.
 */
bool confirmation_score(ScriptStack stack, ScriptStack again);

/*
 * Fills in the frames whose definitions were put off, from a later read that has made them. Those
 * have handles above `last_old`.
 */
void confirmation_fill_in(ScriptStack stack, ScriptStack again, SeamFunction last_old);
