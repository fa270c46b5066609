/*
 * Whether a cost differs between two sets of runs by more than chance would make it. A change must
 * pass two tests: against the noise of sampling, with samples as Poisson events; and, given three
 * runs or more in all, Student's t test against the spread between them.
 */
#pragma once

#include "analysis/selection.h"

/* What a run's costs are worth. */
typedef struct RunWeight {
    double scale;  /* multiplies them */
    double sample; /* the value of its typical sample, before that; zero if it is exact */
    double drift;  /* the fraction by which it is taken to differ from a repeat; zero if that is
                      measured */
} RunWeight;

typedef struct Side {
    long double mean; /* a run; it holds any int64_t exactly */
    double variance;  /* of the mean, from sampling and assumed drift */
    double scatter;   /* the sum of the runs' squared distances from it */
    size_t runs;
    int64_t samples;
} Side;

typedef struct Change {
    Side before;
    Side after;
} Change;

/* The base's runs come first in both arrays. Without `weights`, the costs are exact counts. */
Change change_between(const Cost *costs, const RunWeight *weights, size_t base_count,
                      size_t run_count);

static inline long double change_amount(const Change *change) {
    return change->after.mean - change->before.mean;
}

/*
 * The chance of seeing this much growth or more, if the cost had truly been multiplied by `ratio`.
 */
double change_chance_above(const Change *change, double ratio);

/* The chance of seeing this much change or more, either way, if there were truly none. */
double change_chance(const Change *change);

/* How many standard errors each test allows. */
typedef struct Tolerance {
    double sampling;
    double spread;
} Tolerance;

/* That which noise passes with this chance. */
Tolerance tolerance_of(double chance, size_t run_count);

/* Half the width of the change's confidence interval. A change that is no larger is noise. */
double change_margin(const Change *change, Tolerance tolerance);

typedef enum Verdict { VERDICT_SAME, VERDICT_NOISE, VERDICT_DECREASE, VERDICT_INCREASE } Verdict;

Verdict change_verdict(const Change *change, Tolerance tolerance);

static inline bool verdict_is_real(Verdict verdict) {
    return verdict >= VERDICT_DECREASE;
}
