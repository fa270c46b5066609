/* What Scheme code uses to start, stop, show and clear a profile. */
#ifndef SEAM_S7_CONTROL_H
#define SEAM_S7_CONTROL_H

/* The file of s7's that these commands stand in for, and the feature that it provides. */
#define PROFILE_LIBRARY "profile.scm"

/* Calls that began while Seam was off are in no profile yet. */
static void enter_open_frames(const s7_scheme *sc, Profiler *profiler) {
    while (profiler->frame_count > 0 && profiler->frames[profiler->frame_count - 1].token == 0) {
        profiler->frame_count--;
    }
    frames_restore(sc, profiler);
}

/* A script stops only what it started, so it cannot cut short a `seam record`. */
static void follow_level(const s7_scheme *sc, Profiler *profiler) {
    if (sc->profile > 0 && !seam_is_on() && !profiler->is_recorded) {
        profiler->has_started_seam = seam_start(NULL);
        profiler->cells_charged = profiler->cells_counted = cells_allocated(sc);
        enter_open_frames(sc, profiler);
    } else if (sc->profile <= 0 && profiler->has_started_seam) {
        charge_cells(sc, profiler);
        count_cells(sc, profiler);
        seam_stop();
        profiler->has_started_seam = false;
    }
}

static s7_pointer HOOK(sl_set_profile)(s7_scheme *sc, s7_pointer field, s7_pointer level) {
    if (!s7_is_integer(level)) {
        return own_sl_set_profile(sc, field, level); /* raises s7's usual error */
    }
    if (s7_integer(level) > 0 && !seam_s7_attach(sc)) {
        error_nr(sc, sc->out_of_memory_symbol,
                 set_elist_1(sc, s7_make_string(sc, "there is no memory for a profile")));
    }
    sc->profile = s7_integer(level);
    if (profiler_of(sc) != NULL) {
        profiler_of(sc)->was_asked |= sc->profile > 0;
        follow_level(sc, profiler_of(sc));
    }
    return level;
}

static s7_pointer profile_port(s7_scheme *sc, s7_pointer arguments) {
    (void)arguments;
    return s7_gc_protected_at(sc, profiler_of(sc)->port_location);
}

static s7_pointer set_profile_port(s7_scheme *sc, s7_pointer arguments) {
    s7_pointer port = car(arguments);
    if (!is_output_port(port) && port != sc->F) {
        return s7_wrong_type_arg_error(sc, "set! profile-port", 0, port, "an output port or #f");
    }
    vector_element(sc->protected_objects, profiler_of(sc)->port_location) = port;
    return port;
}

static s7_pointer show_profile(s7_scheme *sc, s7_pointer arguments) {
    s7_pointer top = car(arguments);
    if (!s7_is_integer(top) || s7_integer(top) < 0) {
        return s7_wrong_type_arg_error(sc, "show-profile", 1, top, "a count of functions");
    }
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream == NULL) {
        return sc->F;
    }
    print_profile(stream, sc, (size_t)s7_integer(top));
    fclose(stream);
    s7_pointer report = s7_make_string_with_length(sc, text, (s7_int)length);
    free(text);
    s7_display(sc, report, profile_port(sc, sc->nil));
    return report;
}

static s7_pointer clear_profile(s7_scheme *sc, s7_pointer arguments) {
    (void)arguments;
    return clear_profile_info(sc);
}

static void define_commands(s7_scheme *sc) {
    s7_define_function_star(sc, "show-profile", show_profile, "(n 100)",
                            "(show-profile (n 100)) prints the n slowest functions");
    s7_define_function(sc, "clear-profile", clear_profile, 0, 0, false,
                       "(clear-profile) forgets the figures so far");
    s7_dilambda(sc, "profile-port", profile_port, 0, 0, set_profile_port, 1, 0,
                "(profile-port) is where show-profile prints: an output port, or #f");
    s7_provide(sc, PROFILE_LIBRARY);
}

static s7_pointer HOOK(g_load)(s7_scheme *sc, s7_pointer arguments) {
    const bool is_replaced = profiler_of(sc) != NULL && is_string(car(arguments)) &&
                             strcmp(string_value(car(arguments)), PROFILE_LIBRARY) == 0;
    return is_replaced ? sc->T : own_g_load(sc, arguments);
}

/* ---- The interpreter's end ---- */

static void finish(const s7_scheme *sc, Profiler *profiler) {
    frames_keep(sc, profiler, 0);
    count_cells(sc, profiler);
}

static s7_pointer HOOK(g_exit)(s7_scheme *sc, s7_pointer arguments) {
    if (profiler_of(sc) != NULL) {
        finish(sc, profiler_of(sc));
    }
    return own_g_exit(sc, arguments);
}

void HOOK(s7_free)(s7_scheme *sc) {
    Profiler *profiler = profiler_of(sc);
    if (profiler != NULL) {
        finish(sc, profiler);
        profiler_destroy(profiler);
        sc->profile_data = NULL;
    }
    own_s7_free(sc);
}

#endif
