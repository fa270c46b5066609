/* A continuation replaces s7's whole stack, markers and all. */
#ifndef SEAM_S7_CONTINUATIONS_H
#define SEAM_S7_CONTINUATIONS_H

/* The function of a marker's frame number `place`, counting from the start of its chain. */
static const Function *chain_function(const Profiler *profiler, const s7_pointer *marker,
                                      s7_int place) {
    const Function *function = profiler->functions[integer(marker[MARKER_FUNCTION])];
    for (s7_int rest = integer(marker[MARKER_LENGTH]) - 1; rest > place; rest--) {
        function = function->parent;
    }
    return function;
}

/* Makes the frames match the markers. A call that goes on is entered again, but not counted. */
static IN_EVAL void frames_restore(const s7_scheme *sc, Profiler *profiler) {
    size_t count = 0;
    for (s7_int depth = 0; depth < current_stack_top(sc); depth += ENTRY_WORDS) {
        const s7_pointer *entry = sc->stack_start + depth;
        const s7_int length = is_marker(entry) ? integer(entry[MARKER_LENGTH]) : 0;
        for (s7_int place = 0; place < length; place++) {
            const Function *function = chain_function(profiler, entry, place);
            if (count < profiler->frame_count && profiler->frames[count].depth == depth &&
                profiler->frames[count].function == function) {
                count++;
                continue;
            }
            frames_keep(sc, profiler, count);
            frames_push(sc, profiler, function, depth, SEAM_UNCOUNTED);
            count = profiler->frame_count;
        }
    }
    frames_keep(sc, profiler, count);
}

static IN_EVAL void HOOK(call_with_current_continuation)(s7_scheme *sc) {
    own_call_with_current_continuation(sc);
    if (profiler_of(sc) != NULL) {
        frames_restore(sc, profiler_of(sc));
    }
}

/*
 * Copies the stack of `continuation` without its markers, and with a filler wherever the running
 * stack has one. Returns the words written.
 */
static s7_int stack_aligned(const s7_scheme *sc, s7_pointer continuation, s7_pointer *to) {
    const s7_pointer filler[ENTRY_WORDS] = {sc->no_value, sc->nil, sc->nil,
                                            (s7_pointer)OP_GC_PROTECT};
    const s7_pointer *end = continuation_stack_end(continuation);
    s7_int depth = 0;
    for (s7_pointer *from = continuation_stack_start(continuation); from < end;
         from += ENTRY_WORDS) {
        if (is_marker(from)) {
            continue;
        }
        while (depth < current_stack_top(sc) && is_marker(sc->stack_start + depth)) {
            memcpy(to + depth, filler, sizeof filler);
            depth += ENTRY_WORDS;
        }
        memcpy(to + depth, from, sizeof filler);
        depth += ENTRY_WORDS;
    }
    return depth;
}

/*
 * s7 picks the dynamic-winds to leave and enter by comparing the two stacks place by place. Markers
 * would shift the places, and so change what the program does. It gets stacks in which they do not.
 */
static bool HOOK(check_for_dynamic_winds)(s7_scheme *sc, s7_pointer continuation) {
    const Profiler *profiler = profiler_of(sc);
    const size_t most = continuation_stack_top(continuation) + current_stack_top(sc);
    s7_pointer *words =
        profiler != NULL && profiler->function_count > 0 ? malloc(most * sizeof *words) : NULL;
    if (words == NULL) {
        return own_check_for_dynamic_winds(sc, continuation);
    }
    if (is_marker(sc->stack_end - ENTRY_WORDS)) {
        sc->stack_end -= ENTRY_WORDS;
    }
    s7_cell stack = *continuation_stack(continuation);
    s7_cell aligned = *continuation;
    stack_elements(&stack) = words;
    continuation_set_stack(&aligned, &stack);
    continuation_stack_start(&aligned) = words;
    continuation_stack_end(&aligned) = words + stack_aligned(sc, continuation, words);
    const bool may_jump = own_check_for_dynamic_winds(sc, &aligned);
    free(words);
    return may_jump;
}

#endif
