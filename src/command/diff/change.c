#include "diff/change.h"

#include <math.h>

/* Sets `*sample` to what one typical sample adds to the mean. */
static Side side_of(const Cost *costs, const RunWeight *weights, size_t first, size_t end,
                    double *sample) {
    Side side = {.runs = end - first};
    const double runs = (double)side.runs;
    for (size_t run = first; run < end; run++) {
        const RunWeight weight = weights ? weights[run] : (RunWeight){.scale = 1};
        const long double value = (long double)costs[run].value * weight.scale;
        const long double step = value - side.mean;
        side.mean += step / (long double)(run - first + 1);
        side.scatter += (double)(step * (value - side.mean));
        side.variance += costs[run].squares * weight.scale * weight.scale / (runs * runs);
        side.samples += costs[run].samples;
        *sample += weight.sample * weight.scale / (runs * runs);
    }
    return side;
}

Change change_between(const Cost *costs, const RunWeight *weights, size_t base_count,
                      size_t run_count) {
    double before_sample = 0;
    double after_sample = 0;
    Change change = {side_of(costs, weights, 0, base_count, &before_sample),
                     side_of(costs, weights, base_count, run_count, &after_sample)};
    /*
     * A side that got few samples by luck would seem to have little noise. So each has at least
     * that of the cost which both would have if nothing had changed.
     */
    if (before_sample + after_sample > 0) {
        const double common =
            (double)(change.before.mean * after_sample + change.after.mean * before_sample) /
            (before_sample + after_sample);
        change.before.variance = fmax(change.before.variance, common * before_sample);
        change.after.variance = fmax(change.after.variance, common * after_sample);
    }
    if (weights) {
        change.before.variance += pow(weights[0].drift * (double)change.before.mean, 2);
        change.after.variance += pow(weights[base_count].drift * (double)change.after.mean, 2);
    }
    return change;
}

static double sampling_error(const Change *change, double ratio) {
    return sqrt(ratio * ratio * change->before.variance + change->after.variance);
}

static size_t degrees_of_freedom(const Change *change) {
    return change->before.runs + change->after.runs - 2;
}

/*
 * The spread is pooled, so that a side with one run borrows the other's. Runs vary in proportion
 * to their cost, and more upward than downward, so the test is of the logarithm of the sides'
 * ratio: the logarithmic mean turns the error of that into one of their difference.
 */
static double spread_error(const Change *change, double ratio) {
    const size_t degrees = degrees_of_freedom(change);
    const double before = ratio * (double)change->before.mean;
    const double after = (double)change->after.mean;
    const double rarity = 1.0 / (double)change->before.runs + 1.0 / (double)change->after.runs;
    double before_scatter = ratio * ratio * change->before.scatter;
    double after_scatter = change->after.scatter;
    if (before > 0 && after > 0 && before != after) {
        const double middle = (after - before) / log1p((after - before) / before);
        before_scatter *= pow(middle / before, 2);
        after_scatter *= pow(middle / after, 2);
    }
    return degrees ? sqrt((before_scatter + after_scatter) / (double)degrees * rarity) : 0;
}

/* The chance that Student's t passes `t`, by the finite series for whole degrees of freedom. */
static double student_tail(double t, size_t degrees) {
    const double angle = atan(t / sqrt((double)degrees));
    const double cosine = cos(angle);
    const bool is_odd = degrees % 2;
    double term = is_odd ? cosine : 1;
    double sum = 0;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    const double within = is_odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum;
    return (1 - within) / 2;
}

/* Zero degrees of freedom stand for the normal distribution. */
static double tail(double errors, size_t degrees) {
    return degrees ? student_tail(errors, degrees) : erfc(errors * M_SQRT1_2) / 2;
}

static double chance_of(const Change *change, double excess, double ratio) {
    const double sampling = sampling_error(change, ratio);
    const double spread = spread_error(change, ratio);
    if (excess <= 0) {
        return 1;
    }
    return fmax(sampling > 0 ? tail(excess / sampling, 0) : 0,
                spread > 0 ? tail(excess / spread, degrees_of_freedom(change)) : 0);
}

double change_chance_above(const Change *change, double ratio) {
    /* Else rounding would decide whether exactly 5% more is more than 5% more. */
    const long double rounding = 1e-15L * change->before.mean;
    return chance_of(change, (double)(change->after.mean - ratio * change->before.mean - rounding),
                     ratio);
}

double change_chance(const Change *change) {
    return fmin(2 * chance_of(change, fabs((double)change_amount(change)), 1), 1);
}

static double errors_for(double chance, size_t degrees) {
    enum { HALVINGS = 100 };
    double low = 0;
    double high = 1e15;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        *(2 * tail(middle, degrees) > chance ? &low : &high) = middle;
    }
    return low;
}

Tolerance tolerance_of(double chance, size_t run_count) {
    return (Tolerance){errors_for(chance, 0), errors_for(chance, run_count - 2)};
}

double change_margin(const Change *change, Tolerance tolerance) {
    return fmax(tolerance.sampling * sampling_error(change, 1),
                tolerance.spread * spread_error(change, 1));
}

Verdict change_verdict(const Change *change, Tolerance tolerance) {
    const double amount = (double)change_amount(change);
    if (fabs(amount) <= change_margin(change, tolerance)) {
        return amount == 0 ? VERDICT_SAME : VERDICT_NOISE;
    }
    return amount > 0 ? VERDICT_INCREASE : VERDICT_DECREASE;
}
