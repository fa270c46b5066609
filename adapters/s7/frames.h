/*
 * Keeps Seam's frames in step with s7's stack.
 *
 * A probe leaves a marker in that stack, to which the function returns. A probe that finds a marker
 * on top has been reached by a tail call, and reuses it, so the stack does not grow. The callee
 * replaces the caller, unless the caller's body made it: a named let stays under its function.
 * One marker thus stands for a chain of frames, each the parent of the next.
 */
#ifndef SEAM_S7_FRAMES_H
#define SEAM_S7_FRAMES_H

/* A marker has its chain's length, one of s7's shared integers, and its last function's index. */
enum { MARKER_LENGTH = ENTRY_CODE, MARKER_FUNCTION = ENTRY_ARGUMENTS, LONGEST_CHAIN = 64 };

/* From this value of (*s7* 'profile) on, calls read the clock. Below it, samples give the time. */
enum { TIMED_LEVEL = 2 };

static inline bool is_marker(const s7_pointer *entry) {
    return (opcode_t)entry[ENTRY_OPERATION] == OP_DYNAMIC_UNWIND_PROFILE;
}

/* How many frames have their markers below `depth`. */
static inline size_t frames_below(const Profiler *profiler, s7_int depth) {
    size_t count = profiler->frame_count;
    while (count > 0 && profiler->frames[count - 1].depth >= depth) {
        count--;
    }
    return count;
}

/* Leaves all frames but the first `count`. */
static inline void frames_keep(const s7_scheme *sc, Profiler *profiler, size_t count) {
    charge_cells(sc, profiler);
    for (size_t index = count; index < profiler->frame_count; index++) {
        if (profiler->frames[index].token != 0) {
            seam_leave(profiler->frames[index].token);
            break;
        }
    }
    profiler->frame_count = count;
}

static IN_EVAL SeamToken frames_push(const s7_scheme *sc, Profiler *profiler,
                                     const Function *function, s7_int depth, unsigned flags) {
    if (profiler->frame_count == profiler->frame_capacity) {
        Frame *grown = array_grown(profiler->frames, &profiler->frame_capacity, sizeof *grown);
        if (grown == NULL) {
            return 0;
        }
        profiler->frames = grown;
    }
    flags |= sc->profile >= TIMED_LEVEL ? SEAM_TIMED : 0;
    const SeamToken token = seam_enter(function->handle, flags);
    profiler->frames[profiler->frame_count++] = (Frame){function, (uint32_t)depth, token};
    return token;
}

/* How much of the chain that starts at frame `first` outlasts a tail call to `callee`. */
static inline size_t chain_kept(const Profiler *profiler, size_t first, const Function *callee) {
    for (size_t index = first; index < profiler->frame_count; index++) {
        if (profiler->frames[index].function == callee->parent) {
            return index - first + 1 < LONGEST_CHAIN ? index - first + 1 : 0;
        }
    }
    return 0;
}

/* Takes the entry that holds the rest of the body, and returns that. NULL if there is none. */
static inline s7_pointer pop_body(s7_scheme *sc) {
    if (main_stack_op(sc) != OP_BEGIN_NO_HOOK && main_stack_op(sc) != OP_BEGIN_HOOK) {
        return NULL;
    }
    sc->stack_end -= ENTRY_WORDS;
    s7_pointer body = sc->stack_end[ENTRY_CODE];
    set_current_code(sc,
                     is_pair(cdr(body)) ? body : car(body)); /* or errors would quote the probe */
    return body;
}

static IN_EVAL void enter_function(s7_scheme *sc, s7_pointer index) {
    Profiler *profiler = profiler_of(sc);
    Function *function = profiler->functions[integer(index)];
    if (function->handle == 0) {
        function_define(sc, function);
    }
    const bool is_tail_call = is_marker(sc->stack_end - ENTRY_WORDS);
    if (!is_tail_call) {
        push_stack(sc, OP_DYNAMIC_UNWIND_PROFILE, index, small_int(1));
    }
    s7_pointer *marker = sc->stack_end - ENTRY_WORDS;
    const s7_int depth = marker - sc->stack_start;
    size_t kept = frames_below(profiler, depth);
    if (is_tail_call) {
        const size_t length = chain_kept(profiler, kept, function);
        marker[MARKER_LENGTH] = small_int(length + 1);
        marker[MARKER_FUNCTION] = index;
        kept += length;
    }
    frames_keep(sc, profiler, kept);
    const bool is_entered = frames_push(sc, profiler, function, depth, function->flags) != 0;
    function->calls += is_entered && function->is_shown && is_for_program(sc);
    check_stack_size(sc);
}

/* If this returns true, eval goes straight on with the body. */
static IN_EVAL bool on_probe(s7_scheme *sc) {
    s7_pointer body = pop_body(sc);
    if (body != NULL) {
        enter_function(sc, cadr(sc->code));
        sc->code = body;
    }
    return body != NULL;
}

/* eval has just popped the marker. */
static IN_EVAL void on_marker(s7_scheme *sc) {
    Profiler *profiler = profiler_of(sc);
    frames_keep(sc, profiler, frames_below(profiler, current_stack_top(sc)));
}

/* A program could write (profile-in ...) too. */
static bool is_probe(const s7_scheme *sc, s7_pointer arguments) {
    return profiler_of(sc) != NULL && is_pair(arguments) && is_pair(cdr(arguments)) &&
           is_t_integer(car(arguments)) && cadr(arguments) == sc->F &&
           (size_t)integer(car(arguments)) < profiler_of(sc)->function_count;
}

/* A probe that has lost its opcode, as it does in a copied closure, runs as a plain call. */
static s7_pointer HOOK(g_profile_in)(s7_scheme *sc, s7_pointer arguments) {
    s7_pointer body = is_probe(sc, arguments) ? pop_body(sc) : NULL;
    if (body != NULL) {
        enter_function(sc, car(arguments));
        push_stack_no_args(sc, sc->begin_op, body);
    }
    return sc->F;
}

/* Only s7's own profiler would call this. */
static s7_pointer HOOK(g_profile_out)(s7_scheme *sc, s7_pointer arguments) {
    (void)arguments;
    return sc->F;
}

/* call-with-exit, and a return of several values, come here for each marker that they remove. */
static s7_pointer HOOK(dynamic_unwind)(s7_scheme *sc, s7_pointer code, s7_pointer argument) {
    if (!is_t_integer(code)) {
        return own_dynamic_unwind(sc, code, argument);
    }
    Profiler *profiler = profiler_of(sc);
    if (profiler->frame_count > 0) {
        const Frame *top = &profiler->frames[profiler->frame_count - 1];
        frames_keep(sc, profiler, frames_below(profiler, top->depth));
    }
    return sc->value;
}

/* dynamic-unwind slips a call under the top entry, which in a tail call must be the caller's. */
static void HOOK(swap_stack)(s7_scheme *sc, opcode_t operation, s7_pointer code,
                             s7_pointer argument) {
    if (is_marker(sc->stack_end - ENTRY_WORDS)) {
        sc->stack_end -= ENTRY_WORDS;
        on_marker(sc);
    }
    own_swap_stack(sc, operation, code, argument);
}

/* An error or a throw comes here for each marker on its way to a catch. */
static bool leave_on_error(s7_scheme *sc, s7_int operation_depth, CATCHER_PARAMETERS) {
    (void)type;
    (void)info;
    Profiler *profiler = profiler_of(sc);
    frames_keep(sc, profiler, frames_below(profiler, operation_depth - ENTRY_OPERATION));
    return false;
}

#endif
