#include "api/measures.h"

#include "api/definitions.h"
#include "api/host.h"

void measure_send(WireMeasure measure, const char *name) {
    measure.thread = host_thread();
    measure.time = measure.time ? measure.time : seam_now();
    measure.count = measure.count ? measure.count : 1;
    host_send(WIRE_MEASURE, &measure, sizeof measure, &name, 1);
}

void seam_measure(const SeamMeasure *measure) {
    SeamMeasure given;
    COPY_SIZED(&given, measure);
    const bool is_valid = (unsigned)given.kind <= SEAM_MEASURE_PHASE &&
                          (unsigned)given.layer <= SEAM_LAYER_WAIT &&
                          (given.count | given.time) >= 0;
    if (is_valid && (host_is_sampling() || given.kind == SEAM_MEASURE_FACT)) {
        measure_send((WireMeasure){.kind = given.kind,
                                   .layer = given.layer,
                                   .time = given.time,
                                   .value = given.value,
                                   .count = given.count},
                     given.name);
    }
}
