/* s7's cell allocations and collections. */
#ifndef SEAM_S7_HEAP_H
#define SEAM_S7_HEAP_H

/* Adds the cells made since the last call or return to the volume of the running function. */
static inline void charge_cells(const s7_scheme *sc, Profiler *profiler) {
    const int64_t cells = cells_allocated(sc);
    if (cells > profiler->cells_charged) {
        if (profiler->frame_count > 0) {
            seam_volume(cells - profiler->cells_charged);
        }
        profiler->cells_charged = cells;
    }
}

static void measure_heap(const s7_scheme *sc) {
    seam_gauge("s7/heap-bytes", sc->heap_size * (int64_t)sizeof(s7_cell));
}

/* Brings the totals up to date. They are found by name, which is too slow for every call. */
static void count_cells(const s7_scheme *sc, Profiler *profiler) {
    const int64_t cells = cells_allocated(sc);
    seam_count("s7/cells", cells - profiler->cells_counted);
    seam_fact("s7/heap-size", sc->heap_size);
    measure_heap(sc);
    profiler->cells_counted = cells;
}

NEVER_COPIED static int64_t HOOK(gc)(s7_scheme *sc) {
    Profiler *profiler = profiler_of(sc);
    if (profiler == NULL || sc->gc_in_progress) {
        return own_gc(sc);
    }
    count_cells(sc, profiler);
    SEAM_PHASE("s7/gc", SEAM_LAYER_GC);
    const int64_t freed = own_gc(sc);
    const int64_t live = sc->heap_size - (sc->free_heap_top - sc->free_heap);
    seam_gauge("s7/live-bytes", live * (int64_t)sizeof(s7_cell));
    return freed;
}

#endif
