/*
 * Puts the adapter between s7 and some of its own static functions, with no edit to s7.c.
 *
 * In s7.c a definition's parameters start with the word `s7_scheme` and a call's arguments with
 * `sc`, so a macro can tell them apart. The definition of NAME becomes own_NAME, and every use of
 * NAME reaches the adapter's HOOK(NAME). A hook whose type differs from s7's does not compile.
 */
#ifndef SEAM_S7_HOOKS_H
#define SEAM_S7_HOOKS_H

#define HOOK(name) (name)

#define ROUTE(type, name, ...) ROUTE_TO((name)(__VA_ARGS__), type, name, __VA_ARGS__)
#define ROUTE_TO(call, type, name, ...) \
    ROUTE_CHOOSE(ROUTE_WHEN_##__VA_ARGS__)(call, type, name, __VA_ARGS__)
#define ROUTE_CHOOSE(...) ROUTE_FIRST(__VA_ARGS__)
#define ROUTE_FIRST(first, ...) first
#define ROUTE_WHEN_sc ROUTE_CALL,
#define ROUTE_WHEN_s7_scheme ROUTE_DEFINITION,
#define ROUTE_CALL(call, ...) call
#define ROUTE_DEFINITION(call, type, name, ...) \
    (name)(__VA_ARGS__);                        \
    __attribute__((unused)) static inline type own_##name(__VA_ARGS__)

/* Seam places a frame under the C function that enters it, which has to be s7's eval. */
#define IN_EVAL __attribute__((always_inline)) inline

/* For a function that Seam knows by its address, which a copy would not have. */
#if __has_attribute(noclone)
#define NEVER_COPIED __attribute__((noinline, noclone))
#else
#define NEVER_COPIED __attribute__((noinline))
#endif

/* frames.h. The two calls in eval lose their arguments, whose lists a running function may hold. */
static IN_EVAL bool on_probe(s7_scheme *sc);
static IN_EVAL void on_marker(s7_scheme *sc);
#define g_profile_in(...) \
    ROUTE_TO(if (on_probe(sc)) goto BEGIN, s7_pointer, g_profile_in, __VA_ARGS__)
#define g_profile_out(...) ROUTE_TO(on_marker(sc), s7_pointer, g_profile_out, __VA_ARGS__)
#define dynamic_unwind(...) ROUTE(s7_pointer, dynamic_unwind, __VA_ARGS__)
#define swap_stack(...) ROUTE(void, swap_stack, __VA_ARGS__)

/* heap.h and probes.h */
#define gc(...) ROUTE(int64_t, gc, __VA_ARGS__)
#define mark_semipermanent_objects(...) ROUTE(void, mark_semipermanent_objects, __VA_ARGS__)
#define s7_make_iterator(...) ROUTE(s7_pointer, s7_make_iterator, __VA_ARGS__)
#define sweep(...) ROUTE(void, sweep, __VA_ARGS__)

/* closures.h */
#define add_profile(...) ROUTE(s7_pointer, add_profile, __VA_ARGS__)
#define check_let_star(...) ROUTE(bool, check_let_star, __VA_ARGS__)
#define check_recur(...) ROUTE(bool, check_recur, __VA_ARGS__)
#define check_tc(...) ROUTE(bool, check_tc, __VA_ARGS__)
#define define_funchecked(...) ROUTE(void, define_funchecked, __VA_ARGS__)
#define make_closure(...) ROUTE(s7_pointer, make_closure, __VA_ARGS__)
#define make_closure_gc_checked(...) ROUTE(s7_pointer, make_closure_gc_checked, __VA_ARGS__)
#define make_macro(...) ROUTE(s7_pointer, make_macro, __VA_ARGS__)
#define op_closure_fa(...) ROUTE(void, op_closure_fa, __VA_ARGS__)
#define op_let(...) ROUTE(bool, op_let, __VA_ARGS__)
#define op_let_star1(...) ROUTE(bool, op_let_star1, __VA_ARGS__)
#if S7_MAJOR_VERSION >= 11
#define op_named_let_1(...) ROUTE(void, op_named_let_1, __VA_ARGS__)
#else
#define op_named_let_1(...) ROUTE(bool, op_named_let_1, __VA_ARGS__)
#endif
#define op_named_let_a(...) ROUTE(void, op_named_let_a, __VA_ARGS__)
#define op_named_let_aa(...) ROUTE(void, op_named_let_aa, __VA_ARGS__)
#define op_named_let_no_vars(...) ROUTE(void, op_named_let_no_vars, __VA_ARGS__)
#define optimize_lambda(...) ROUTE(void, optimize_lambda, __VA_ARGS__)

/* continuations.h */
#define call_with_current_continuation(...) ROUTE(void, call_with_current_continuation, __VA_ARGS__)
#define check_for_dynamic_winds(...) ROUTE(bool, check_for_dynamic_winds, __VA_ARGS__)

/* hide_probes.h */
#define append_in_place(...) ROUTE(s7_pointer, append_in_place, __VA_ARGS__)
#define closure_equivalent(...) ROUTE(bool, closure_equivalent, __VA_ARGS__)
#define s7_closure_body(...) ROUTE(s7_pointer, s7_closure_body, __VA_ARGS__)
#define s7_documentation(...) ROUTE(const char *, s7_documentation, __VA_ARGS__)
#define write_closure_readably_1(...) ROUTE(void, write_closure_readably_1, __VA_ARGS__)
#define write_macro_readably(...) ROUTE(void, write_macro_readably, __VA_ARGS__)

/* publish.h */
#define initialize_op_stack(...) ROUTE(void, initialize_op_stack, __VA_ARGS__)

/* results.h and control.h */
#define clear_profile_info(...) ROUTE(s7_pointer, clear_profile_info, __VA_ARGS__)
#define g_exit(...) ROUTE(s7_pointer, g_exit, __VA_ARGS__)
#define g_load(...) ROUTE(s7_pointer, g_load, __VA_ARGS__)
#define profile_info_out(...) ROUTE(s7_pointer, profile_info_out, __VA_ARGS__)
#define s7_free(...) ROUTE(void, s7_free, __VA_ARGS__)
#define sl_set_profile(...) ROUTE(s7_pointer, sl_set_profile, __VA_ARGS__)

#endif
