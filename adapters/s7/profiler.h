/* What the adapter keeps for one s7 interpreter. */
#ifndef SEAM_S7_PROFILER_H
#define SEAM_S7_PROFILER_H

/* One place in the source that makes closures. It outlives them, so it points into no heap. */
typedef struct Function Function;
struct Function {
    SeamFunction handle;    /* zero until its first call */
    unsigned flags;         /* SEAM_UNCOUNTED if s7 has made a C loop of it */
    bool is_shown;          /* it was first made while the program was profiling itself */
    int64_t calls;          /* those that the program may see */
    const Function *parent; /* the function whose body made it, or NULL */
    s7_int index;
    s7_pointer name;   /* a symbol, or #f */
    s7_pointer prefix; /* a symbol, or #f */
    uint64_t location; /* in s7's packed form, or zero */
};

/* One call in progress. */
typedef struct Frame {
    const Function *function;
    uint32_t depth; /* where its marker is in s7's stack */
    SeamToken token;
} Frame;

typedef struct Profiler {
    Frame *frames;
    size_t frame_count;
    size_t frame_capacity;
    Function **functions;
    size_t function_count;
    size_t function_capacity;
    Table functions_by_place; /* (name, location) -> Function */
    Table probed_bodies;      /* (body, name) -> the same body behind its probe */
    int64_t cells_charged;    /* how far the functions' volumes have got */
    int64_t cells_counted;    /* how far the total has got */
    s7_pointer gensym_name;   /* stands for all gensyms, which are endless and get collected */
    s7_int port_location;     /* of profile-port, among s7's protected objects */
    bool is_recorded;         /* by `seam record` */
    bool has_started_seam;
    bool was_asked; /* the script has set (*s7* 'profile) */
} Profiler;

/* NULL unless attached. s7's own profiler, whose field this is, never runs. */
static inline Profiler *profiler_of(const s7_scheme *sc) {
    return (Profiler *)sc->profile_data;
}

/* Whether the script or its host has turned profiling on, rather than `seam record`. */
static inline bool is_profiling_itself(const s7_scheme *sc) {
    return sc->profile > 0 || seam_is_on();
}

/* Under s7's tracer, as with s7's own profiler, closures get its probes and not ours. */
static inline bool is_probing(const s7_scheme *sc) {
    return profiler_of(sc) != NULL && sc->debug <= 1 &&
           (profiler_of(sc)->is_recorded || is_profiling_itself(sc));
}

/* `seam record` follows everything, but must not change what a script sees of its own profile. */
static inline bool is_for_program(const s7_scheme *sc) {
    return !profiler_of(sc)->is_recorded || is_profiling_itself(sc);
}

/* A plain `seam record` wants only frames, and so need not pay for seeing every call. */
static bool needs_every_call(const s7_scheme *sc) {
    return is_probing(sc) && (is_profiling_itself(sc) || seam_wants_calls());
}

/* Whether calls are taken in although the program has not started Seam. */
static bool is_under_seam_record(void) {
    const SeamToken token = seam_enter(0, SEAM_UNCOUNTED);
    seam_leave(token);
    return token != 0 && !seam_is_on();
}

static int64_t cells_allocated(const s7_scheme *sc) {
    return sc->gc_total_freed + sc->heap_size - (sc->free_heap_top - sc->free_heap);
}

static void profiler_destroy(Profiler *profiler) {
    for (size_t index = 0; index < profiler->function_count; index++) {
        free(profiler->functions[index]);
    }
    free(profiler->functions);
    free(profiler->frames);
    free(profiler->functions_by_place.entries);
    free(profiler->probed_bodies.entries);
    free(profiler);
}

static bool profiler_create(s7_scheme *sc) {
    Profiler *profiler = calloc(1, sizeof *profiler);
    if (profiler == NULL) {
        return false;
    }
    if (!table_reserve(&profiler->functions_by_place) || !table_reserve(&profiler->probed_bodies)) {
        profiler_destroy(profiler);
        return false;
    }
    profiler->cells_charged = profiler->cells_counted = cells_allocated(sc);
    profiler->is_recorded = is_under_seam_record();
    profiler->gensym_name = s7_make_symbol(sc, "{gensym}");
    profiler->port_location = s7_gc_protect(sc, sc->standard_error);
    sc->profile_data = (profile_data_t *)profiler;
    return true;
}

#endif
