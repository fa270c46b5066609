/* Hides probes wherever an s7 program can look at a closure's body. */
#ifndef SEAM_S7_HIDE_PROBES_H
#define SEAM_S7_HIDE_PROBES_H

/* A copy for s7 to read. It is outside the heap, so no Scheme code may get hold of it. */
static s7_cell unprobed_copy(const s7_scheme *sc, s7_pointer closure) {
    s7_cell copy = *closure;
    closure_set_body(&copy, without_probe(sc, closure_body(closure)));
    return copy;
}

/* s7 uses this only to make (lambda PARAMETERS . body), for procedure-source and object->let. */
static s7_pointer HOOK(append_in_place)(s7_scheme *sc, s7_pointer head, s7_pointer body) {
    if (has_probe(sc, body) && !is_safe_closure_body(body)) {
        clear_safe_closure_body(cdr(body)); /* as s7 meant to, since this may be evaluated again */
    }
    return own_append_in_place(sc, head, without_probe(sc, body));
}

s7_pointer HOOK(s7_closure_body)(s7_scheme *sc, s7_pointer closure) {
    return without_probe(sc, own_s7_closure_body(sc, closure));
}

/* A body's first form may be its documentation. */
const char *HOOK(s7_documentation)(s7_scheme *sc, s7_pointer object) {
    const char *text = own_s7_documentation(sc, object);
    if (text != NULL) {
        return text;
    }
    s7_pointer body = s7_closure_body(sc, is_symbol(object) ? s7_symbol_value(sc, object) : object);
    return is_pair(body) && is_string(car(body)) ? string_value(car(body)) : NULL;
}

static bool HOOK(closure_equivalent)(s7_scheme *sc, s7_pointer left, s7_pointer right,
                                     shared_info_t *shared) {
    if (left == right || type(left) != type(right) || has_active_methods(sc, right)) {
        return own_closure_equivalent(sc, left, right, shared);
    }
    s7_cell bare_left = unprobed_copy(sc, left);
    s7_cell bare_right = unprobed_copy(sc, right);
    return own_closure_equivalent(sc, &bare_left, &bare_right, shared);
}

static void HOOK(write_closure_readably_1)(s7_scheme *sc, s7_pointer closure, s7_pointer parameters,
                                           s7_pointer body, s7_pointer port) {
    own_write_closure_readably_1(sc, closure, parameters, without_probe(sc, body), port);
}

static void HOOK(write_macro_readably)(s7_scheme *sc, s7_pointer macro, s7_pointer port) {
    s7_cell bare = unprobed_copy(sc, macro);
    own_write_macro_readably(sc, &bare, port);
}

#endif
