/* Adds up measures by name and kind, and keeps a timeline of bounded size. */
#pragma once

#include "model/profile.h"
#include "wire/wire.h"

typedef struct RawMoment {
    WireMeasure wire;
    uint32_t sum;    /* its id in `sums`; zero until a call tree's function has its name */
    ThreadId thread; /* once the profile's threads are known */
} RawMoment;

typedef struct MeasureLog {
    Interner sums; /* by kind and name */
    ARRAY(RawMoment) moments;
    uint64_t moments_seen;
    uint64_t stride; /* one in this many is kept */
} MeasureLog;

void measure_log_init(MeasureLog *log);
MeasureLog measure_log_copy(const MeasureLog *log);
void measure_log_free(MeasureLog *log);

/* Returns false if the record is malformed. */
bool measure_log_add(MeasureLog *log, const WireMeasure *wire, const char *name);

/* Adds what a call tree has added up. `when` orders its last value among those of other trees. */
void measure_log_add_sum(MeasureLog *log, const Measure *part, const char *name, int64_t when);

/* Gives a call tree's moment its measure, and a phase's value in nanoseconds. */
void measure_log_name(MeasureLog *log, RawMoment *moment, const char *name, int64_t value);

/* Each moment's `thread` must be set by now. `start` is the recording's. */
void measure_log_write(MeasureLog *log, int64_t start, Profile *profile);
