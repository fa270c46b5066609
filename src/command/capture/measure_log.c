#include "capture/measure_log.h"

#include "base/memory.h"

enum { MAX_MOMENTS = 100000 };

typedef struct Sum {
    Measure measure;
    int64_t first_time; /* zero if the first value is unknown */
    int64_t last_time;
    uint32_t row;
    bool has_parts; /* which may have a count of zero */
} Sum;

void measure_log_init(MeasureLog *log) {
    *log = (MeasureLog){.sums = INTERNER_OF(Sum), .stride = 1};
}

MeasureLog measure_log_copy(const MeasureLog *log) {
    MeasureLog copy = {.sums = interner_copy(&log->sums),
                       .moments_seen = log->moments_seen,
                       .stride = log->stride};
    ARRAY_EACH(moment, &log->moments)
        ARRAY_PUSH(&copy.moments, *moment);
    return copy;
}

void measure_log_free(MeasureLog *log) {
    interner_free(&log->sums);
    ARRAY_FREE(&log->moments);
}

/* A key is a digit for the kind, and then the name. */
static uint32_t find_sum(MeasureLog *log, uint32_t kind, const char *name) {
    OWNED_STRING key = memory_format("%u%s", kind, name);
    return interner_add_string(&log->sums, key);
}

static void add_part(Sum *sum, const Measure *part, int64_t when) {
    Measure *whole = &sum->measure;
    if (!sum->has_parts) {
        sum->has_parts = true;
        whole->kind = part->kind;
        whole->layer = part->kind == SEAM_MEASURE_PHASE ? part->layer : 0;
        whole->largest = part->largest;
    }
    whole->count += part->count <= INT64_MAX - whole->count ? part->count : 0;
    whole->total = (int64_t)((uint64_t)whole->total + (uint64_t)part->total);
    whole->largest = MAX(whole->largest, part->largest);
    if (when >= sum->last_time) {
        sum->last_time = when;
        whole->last = part->last;
    }
}

static void note_first(Sum *sum, const WireMeasure *wire) {
    if (wire->kind == SEAM_MEASURE_GAUGE && (!sum->first_time || wire->time < sum->first_time)) {
        sum->first_time = wire->time;
        sum->measure.first = wire->value;
    }
}

/* A full timeline keeps every other one, so that it still covers the whole run. */
static void add_moment(MeasureLog *log, const RawMoment *moment) {
    if (log->moments_seen++ % log->stride != 0) {
        return;
    }
    if (log->moments.count == MAX_MOMENTS) {
        log->moments.count /= 2;
        log->stride *= 2;
        for (size_t i = 0; i < log->moments.count; i++) {
            log->moments.items[i] = log->moments.items[2 * i];
        }
    }
    ARRAY_PUSH(&log->moments, *moment);
}

bool measure_log_add(MeasureLog *log, const WireMeasure *wire, const char *name) {
    if (wire->kind >= MEASURE_KIND_COUNT || wire->layer >= LAYER_COUNT ||
        (wire->time | wire->count) < 0) {
        return false;
    }
    const bool is_phase = wire->kind == SEAM_MEASURE_PHASE;
    if (wire->count == 0 || (is_phase && wire->value < 0)) {
        return true;
    }
    const RawMoment moment = {*wire, .sum = wire->function ? 0 : find_sum(log, wire->kind, name)};
    if (moment.sum) {
        const bool is_event = wire->kind == SEAM_MEASURE_EVENT;
        const Measure part = {.kind = wire->kind,
                              .layer = wire->layer,
                              .count = is_event || is_phase ? wire->count : 1,
                              .total = is_event ? wire->count : wire->value,
                              .largest = is_phase ? wire->value / wire->count : wire->value,
                              .last = wire->value};
        add_part(interner_at(&log->sums, moment.sum), &part, wire->time);
        note_first(interner_at(&log->sums, moment.sum), wire);
    }
    if (wire->kind == SEAM_MEASURE_GAUGE || (is_phase && wire->count == 1)) {
        add_moment(log, &moment);
    }
    return true;
}

void measure_log_add_sum(MeasureLog *log, const Measure *part, const char *name, int64_t when) {
    const uint32_t id = find_sum(log, part->kind, name);
    add_part(interner_at(&log->sums, id), part, when);
}

void measure_log_name(MeasureLog *log, RawMoment *moment, const char *name, int64_t value) {
    moment->sum = find_sum(log, moment->wire.kind, name);
    moment->wire.value = value;
    note_first(interner_at(&log->sums, moment->sum), &moment->wire);
}

static int compare_moments(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Moment *)left)->time, ((const Moment *)right)->time);
}

void measure_log_write(MeasureLog *log, int64_t start, Profile *profile) {
    INTERNER_EACH(id, &log->sums) {
        Sum *sum = interner_at(&log->sums, id);
        sum->row = profile->measures.count;
        if (sum->measure.count > 0) {
            const char *key = interner_key(&log->sums, id);
            sum->measure.name = profile_add_string(profile, key + 1);
            ARRAY_PUSH(&profile->measures, sum->measure);
        }
    }
    ARRAY_EACH(moment, &log->moments) {
        const Sum *sum = interner_value(&log->sums, moment->sum);
        const WireMeasure *wire = &moment->wire;
        const int64_t end = wire->time - start;
        const int64_t duration = wire->kind == SEAM_MEASURE_PHASE ? wire->value : 0;
        if (sum && sum->measure.count > 0 && end >= duration) {
            ARRAY_PUSH(&profile->moments, (Moment){.time = end - duration,
                                                   .value = wire->value,
                                                   .measure = sum->row,
                                                   .thread = moment->thread});
        }
    }
    ARRAY_SORT(&profile->moments, compare_moments, NULL);
}
