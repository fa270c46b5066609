#include "record/measures.h"

#include "record/channel.h"
#include "record/definitions.h"
#include "record/thread.h"

int64_t seam_now(void) {
    return sys_clock(CLOCK_MONOTONIC);
}

void measure_send(WireMeasure measure, const char *name) {
    measure.thread = thread_id();
    measure.time = measure.time ? measure.time : seam_now();
    measure.count = measure.count ? measure.count : 1;
    channel_send(WIRE_MEASURE, &measure, sizeof measure, &name, 1);
}

void seam_measure(const SeamMeasure *measure) {
    SeamMeasure given;
    COPY_SIZED(&given, measure);
    const bool is_valid = (unsigned)given.kind <= SEAM_MEASURE_PHASE &&
                          (unsigned)given.layer <= SEAM_LAYER_WAIT &&
                          (given.count | given.time) >= 0;
    if (is_valid && (thread_is_sampling() || given.kind == SEAM_MEASURE_FACT)) {
        measure_send((WireMeasure){.kind = given.kind,
                                   .layer = given.layer,
                                   .time = given.time,
                                   .value = given.value,
                                   .count = given.count},
                     given.name);
    }
}
