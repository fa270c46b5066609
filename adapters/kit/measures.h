/* seam_measure for the usual cases. */
#pragma once

#include <seam/runtime.h>

static inline void measure_gauge(const char *name, int64_t value) {
    seam_measure(&(SeamMeasure){
        .size = sizeof(SeamMeasure), .name = name, .kind = SEAM_MEASURE_GAUGE, .value = value});
}

static inline void measure_event(const char *name) {
    seam_measure(
        &(SeamMeasure){.size = sizeof(SeamMeasure), .name = name, .kind = SEAM_MEASURE_EVENT});
}

/* One that ends now. `start` is by seam_now. */
static inline void measure_collection(const char *name, int64_t start) {
    const int64_t now = seam_now();
    seam_measure(&(SeamMeasure){.size = sizeof(SeamMeasure),
                                .name = name,
                                .kind = SEAM_MEASURE_PHASE,
                                .layer = SEAM_LAYER_GC,
                                .value = now - start,
                                .time = now});
}

static inline void measure_fact(const char *name, int64_t value) {
    seam_measure(&(SeamMeasure){
        .size = sizeof(SeamMeasure), .name = name, .kind = SEAM_MEASURE_FACT, .value = value});
}
