/* Every way in which s7 makes a closure, and the name that each way gives it. */
#ifndef SEAM_S7_CLOSURES_H
#define SEAM_S7_CLOSURES_H

/* These two turn a function that calls itself into a C loop, which would pass no probe. */
static bool HOOK(check_tc)(s7_scheme *sc, s7_pointer name, int32_t count, s7_pointer parameters,
                           s7_pointer body) {
    return !needs_every_call(sc) && own_check_tc(sc, name, count, parameters, body);
}

static bool HOOK(check_recur)(s7_scheme *sc, s7_pointer name, int32_t count, s7_pointer parameters,
                              s7_pointer body) {
    return !needs_every_call(sc) && own_check_recur(sc, name, count, parameters, body);
}

/* letrec optimizes closures that exist already. */
static void HOOK(optimize_lambda)(s7_scheme *sc, bool is_plain, s7_pointer name,
                                  s7_pointer parameters, s7_pointer body) {
    own_optimize_lambda(sc, is_plain, name, parameters, without_probe(sc, body));
    if (has_probe(sc, body)) {
        probe_follow_optimizer(sc, body);
    }
}

/* s7's own probes are left out. */
static s7_pointer HOOK(add_profile)(s7_scheme *sc, s7_pointer body) {
    (void)sc;
    return body;
}

/* ---- lambda and define ---- */

/* `entry` is a let's, part of the way through its bindings. Its values so far end in its form. */
static s7_pointer let_variable(const s7_scheme *sc, const s7_pointer *entry) {
    s7_pointer values = entry[ENTRY_ARGUMENTS];
    while (is_pair(cdr(values))) {
        values = cdr(values);
    }
    for (s7_pointer bindings = caar(values); is_pair(bindings); bindings = cdr(bindings)) {
        if (cdr(bindings) == entry[ENTRY_CODE]) {
            return caar(bindings);
        }
    }
    return sc->F;
}

/* The variable that is waiting for the value of a lambda, or #f. */
static s7_pointer awaiting_variable(const s7_scheme *sc) {
    const s7_pointer *entry = sc->stack_end - ENTRY_WORDS;
    switch (main_stack_op(sc)) {
    case OP_DEFINE1:
        return entry[ENTRY_CODE];
    case OP_LETREC1:
    case OP_LETREC_STAR1:
        return slot_symbol(entry[ENTRY_ARGUMENTS]);
    case OP_LET_STAR1:
        return caar(entry[ENTRY_CODE]);
    case OP_LET1:
        return let_variable(sc, entry);
    case OP_LET_ONE_OLD_1:
    case OP_LET_ONE_P_OLD_1:
        return caaar(entry[ENTRY_CODE]);
    case OP_LET_ONE_NEW_1:
    case OP_LET_ONE_P_NEW_1:
        return opt2_sym(entry[ENTRY_CODE]);
    default:
        return sc->F;
    }
}

/* Whether `form` is (KEYWORD HEAD . body). */
static inline bool has_body(s7_pointer form, s7_pointer body) {
    return is_pair(form) && is_pair(cdr(form)) && cddr(form) == body;
}

static s7_pointer HOOK(make_closure)(s7_scheme *sc, s7_pointer parameters, s7_pointer body,
                                     uint64_t type, int32_t arity) {
    s7_pointer closure = own_make_closure(sc, parameters, body, type, arity);
    if (is_probing(sc)) {
        const bool has_form = has_body(sc->code, body);
        const bool is_define = has_form && cadr(sc->code) != parameters;
        if (is_define) {
            copy_location(body, cadr(sc->code)); /* s7 is about to, but will find the probe there */
        }
        probe_closure(sc, closure, is_define ? caadr(sc->code) : awaiting_variable(sc),
                      has_form ? sc->code : parameters);
    }
    return closure;
}

/* Serves a lambda's later evaluations, and one that is an argument of map or its like. */
static inline s7_pointer HOOK(make_closure_gc_checked)(s7_scheme *sc, s7_pointer parameters,
                                                       s7_pointer body, uint64_t type,
                                                       int32_t arity) {
    s7_pointer closure = own_make_closure_gc_checked(sc, parameters, body, type, arity);
    if (is_probing(sc)) {
        const bool has_form = has_body(sc->code, body);
        probe_closure(sc, closure, has_form ? awaiting_variable(sc) : sc->F,
                      has_form ? sc->code : parameters);
    }
    return closure;
}

/* An inner define's later evaluations. */
static inline void HOOK(define_funchecked)(s7_scheme *sc) {
    own_define_funchecked(sc);
    if (is_probing(sc)) {
        probe_closure(sc, sc->value, caadr(sc->code), sc->code);
    }
}

/* A call of a closure whose first argument is a lambda. */
static inline void HOOK(op_closure_fa)(s7_scheme *sc) {
    s7_pointer lambda = cadr(sc->code);
    own_op_closure_fa(sc);
    if (is_probing(sc)) {
        probe_closure(sc, slot_value(let_slots(sc->curlet)), sc->F, lambda);
    }
}

/* s7 expands a macro each time that it runs, and each expansion counts as a call. */
static s7_pointer HOOK(make_macro)(s7_scheme *sc, opcode_t operation, bool is_named) {
    s7_pointer macro = own_make_macro(sc, operation, is_named);
    if (is_probing(sc)) {
        probe_closure(sc, macro, is_named ? caar(sc->code) : awaiting_variable(sc), sc->code);
        if (is_named) {
            set_pair_macro(closure_body(macro), caar(sc->code));
        }
    }
    return macro;
}

/* ---- Named let ---- */

static s7_pointer closure_running(const s7_scheme *sc, s7_pointer name) {
    for (s7_pointer let = sc->curlet; is_let(let); let = let_outlet(let)) {
        for (s7_pointer slot = let_slots(let); tis_slot(slot); slot = next_slot(slot)) {
            s7_pointer value = slot_value(slot);
            if (slot_symbol(slot) == name && is_any_closure(value) &&
                closure_body(value) == sc->code) {
                return value;
            }
        }
    }
    return NULL;
}

/* s7 is about to run the body of `let`, which is (NAME BINDINGS . body), but not as a call. */
static inline void probe_named_let(s7_scheme *sc, s7_pointer let) {
    s7_pointer closure =
        is_symbol(car(let)) && is_probing(sc) ? closure_running(sc, car(let)) : NULL;
    if (closure != NULL) {
        probe_closure(sc, closure, car(let), let);
        sc->code = closure_body(closure);
    }
}

#if S7_MAJOR_VERSION >= 11
static void HOOK(op_named_let_1)(s7_scheme *sc, s7_pointer values) {
    s7_pointer let = sc->code;
    own_op_named_let_1(sc, values);
    probe_named_let(sc, let);
}
#else
static bool HOOK(op_named_let_1)(s7_scheme *sc, s7_pointer values) {
    s7_pointer let = sc->code;
    own_op_named_let_1(sc, values);
    probe_named_let(sc, let);
    return true;
}
#endif

static void HOOK(op_named_let_no_vars)(s7_scheme *sc) {
    s7_pointer let = cdr(sc->code);
    own_op_named_let_no_vars(sc);
    probe_named_let(sc, let);
}

static void HOOK(op_named_let_a)(s7_scheme *sc) {
    s7_pointer let = cdr(sc->code);
    own_op_named_let_a(sc);
    probe_named_let(sc, let);
}

static void HOOK(op_named_let_aa)(s7_scheme *sc) {
    s7_pointer let = cdr(sc->code);
    own_op_named_let_aa(sc);
    probe_named_let(sc, let);
}

/* With bindings it goes through op_named_let_1. */
static bool HOOK(op_let)(s7_scheme *sc) {
    s7_pointer let = cdr(sc->code);
    const bool is_at_body = own_op_let(sc);
    if (is_at_body && is_null(cadr(let))) {
        probe_named_let(sc, let);
    }
    return is_at_body;
}

static bool HOOK(check_let_star)(s7_scheme *sc) {
    s7_pointer let = cdr(sc->code);
    const bool is_binding = own_check_let_star(sc);
    if (!is_binding) {
        probe_named_let(sc, let);
    }
    return is_binding;
}

static inline bool HOOK(op_let_star1)(s7_scheme *sc) {
    s7_pointer let = sc->args;
    const bool is_binding = own_op_let_star1(sc);
    if (!is_binding) {
        probe_named_let(sc, let);
    }
    return is_binding;
}

#endif
