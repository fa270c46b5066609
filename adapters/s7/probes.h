/*
 * A closure's probe is one more form in front of its body: (profile-in INDEX #f). The source is
 * not changed, since it may be the program's data too. The optimizer has already seen it, and so
 * keeps its work inside the body, but it cannot inline a closure that starts with a probe.
 */
#ifndef SEAM_S7_PROBES_H
#define SEAM_S7_PROBES_H

/* What the optimizer notes about a body in its first pair. */
#define BODY_FLAGS \
    (T_SAFE_CLOSURE | T_VERY_SAFE_CLOSURE | T_FULL_NO_DEFAULTS | T_SIMPLE_ARG_DEFAULTS)

static inline bool has_probe(const s7_scheme *sc, s7_pointer body) {
    return is_pair(body) && is_pair(cdr(body)) && is_pair(car(body)) &&
           caar(body) == sc->profile_in_symbol && is_probe(sc, cdar(body));
}

static inline s7_pointer without_probe(const s7_scheme *sc, s7_pointer body) {
    return has_probe(sc, body) ? cdr(body) : body;
}

static void copy_location(s7_pointer to, s7_pointer from) {
    if (has_location(from)) {
        pair_set_location(to, pair_location(from));
        set_has_location(to);
    }
}

/* A body that has become a C loop passes its probe once, however often it calls itself. */
static inline void probe_follow_optimizer(const s7_scheme *sc, s7_pointer probed) {
    s7_pointer body = cdr(probed);
    full_type(probed) = (full_type(probed) & ~BODY_FLAGS) | (full_type(body) & BODY_FLAGS);
    if (is_pair(car(body)) && is_optimized(car(body)) &&
        optimize_op(car(body)) >= OP_TC_AND_A_OR_A_LA) {
        profiler_of(sc)->functions[integer(cadar(probed))]->flags = SEAM_UNCOUNTED;
    }
}

/* Takes its five cells from the reserve that s7 keeps, so no collection can start here. */
static s7_pointer probe_create(s7_scheme *sc, const Function *function, s7_pointer body) {
    s7_pointer index;
    new_cell_no_check(sc, index, T_INTEGER);
    integer(index) = function->index;
    s7_pointer arguments = cons_unchecked(sc, index, cons_unchecked(sc, sc->F, sc->nil));
    s7_pointer probe = cons_unchecked(sc, sc->profile_in_symbol, arguments);
    set_unsafe_optimize_op(probe, OP_PROFILE_IN);
    s7_pointer probed = cons_unchecked(sc, probe, body);
    copy_location(probed, body);
    return probed;
}

/* NULL if the body has to go without. */
__attribute__((noinline)) static s7_pointer probed_body_add(s7_scheme *sc, s7_pointer name,
                                                            s7_pointer head, s7_pointer body) {
    Table *bodies = &profiler_of(sc)->probed_bodies;
    if (has_probe(sc, body) || !table_reserve(bodies)) {
        return NULL;
    }
    Function *function = function_at(sc, name, location_of(sc, head, body));
    if (function == NULL) {
        return NULL;
    }
    function->is_shown |= is_for_program(sc);
    s7_pointer probed = probe_create(sc, function, body);
    table_add(bodies, (uintptr_t)body, (uintptr_t)name, probed);
    return probed;
}

/* `closure` is new, or a new macro. All that are made from one body share one probe. */
static void probe_closure(s7_scheme *sc, s7_pointer closure, s7_pointer name, s7_pointer head) {
    s7_pointer body = closure_body(closure);
    name = lasting_name(sc, name);
    s7_pointer probed =
        table_find(&profiler_of(sc)->probed_bodies, (uintptr_t)body, (uintptr_t)name)->value;
    if (probed == NULL) {
        probed = probed_body_add(sc, name, head, body);
    }
    if (probed == NULL) {
        return;
    }
    probe_follow_optimizer(sc, probed);
    closure_set_body(closure, probed);
    if (is_any_closure(closure)) {
        clear_type0_bit(closure, T_ONE_FORM);
        set_closure_has_multiform(closure);
    }
}

/*
 * map and for-each gather their iterators in two of s7's registers. A make-iterator method that
 * itself maps a probed closure takes the same path, and would overwrite them.
 */
s7_pointer HOOK(s7_make_iterator)(s7_scheme *sc, s7_pointer sequence) {
    if (profiler_of(sc) == NULL || !has_active_methods(sc, sequence)) {
        return own_s7_make_iterator(sc, sequence);
    }
    gc_protect_2_via_stack(sc, sc->z, sc->temp3);
    s7_pointer iterator = own_s7_make_iterator(sc, sequence);
    sc->z = gc_protected1(sc);
    sc->temp3 = gc_protected2(sc);
    unstack(sc);
    return iterator;
}

/* The collector's last roots. A probe lives as long as its body, and does not keep that alive. */
static void HOOK(mark_semipermanent_objects)(s7_scheme *sc) {
    own_mark_semipermanent_objects(sc);
    const Profiler *profiler = profiler_of(sc);
    for (size_t index = 0; profiler != NULL && index < profiler->probed_bodies.capacity; index++) {
        s7_pointer probed = profiler->probed_bodies.entries[index].value;
        if (probed != NULL && in_heap(probed) &&
            (is_marked(cdr(probed)) || !in_heap(cdr(probed)))) {
            gc_mark(probed);
        }
    }
}

static bool has_survived(void *cell) {
    return !is_free((s7_pointer)cell);
}

/* Runs after cells are freed and before any is used again. */
static void HOOK(sweep)(s7_scheme *sc) {
    own_sweep(sc);
    if (profiler_of(sc) != NULL) {
        table_filter(&profiler_of(sc)->probed_bodies, has_survived);
    }
}

#endif
