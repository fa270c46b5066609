/* The gate's false alarms and its power, on simulated runs of a program with known costs. */
#include "diff/comparison.h"

#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "sketch.h"
#include "unit.h"

enum { FUNCTIONS = 12, MOST_RUNS = 10, TRIALS = 400 };

typedef struct Trial {
    size_t base_runs;
    size_t new_runs;
    double samples;  /* that a run of the base expects */
    double drift;    /* the standard deviation of a run's speed */
    double whole;    /* how much the new version adds to every function */
    double function; /* and to the second, which has 16% of the time */
    double coarser;  /* how much longer the base's period is */
} Trial;

typedef struct Rates {
    double trips;
    double findings; /* of any real change in a function */
} Rates;

static double uniform(uint64_t *seed) {
    return (random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(uint64_t *seed) {
    const double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static uint32_t poisson(uint64_t *seed, double mean) {
    enum { NEARLY_NORMAL = 200 };
    if (mean > NEARLY_NORMAL) {
        return (uint32_t)lround(mean + sqrt(mean) * normal(seed));
    }
    uint32_t count = 0;
    for (double left = mean + log(uniform(seed)); left > 0; count++) {
        left += log(uniform(seed));
    }
    return count;
}

/* The Nth function costs 1/N of the first. Each also drifts by itself, half as much as the run. */
static void simulate_run(Profile *profile, const Trial *trial, bool is_new, uint64_t *seed) {
    const double harmonic_sum = 3.103;
    const double speed = exp(trial->drift * normal(seed)) * (is_new ? 1 + trial->whole : 1);
    const double period = is_new ? 1 : 1 + trial->coarser;
    for (size_t i = 0; i < FUNCTIONS; i++) {
        Entry *entry = &profile->datasets.items[0].entries.items[i];
        const double own =
            exp(trial->drift / 2 * normal(seed)) * (is_new && i == 1 ? 1 + trial->function : 1);
        entry->samples =
            poisson(seed, trial->samples / period * speed * own / (double)(i + 1) / harmonic_sum);
        entry->value = llround(entry->samples * period * MILLISECOND);
    }
}

static void judge(const Trial *trial, const Selection *runs, Rates *rates) {
    Comparison comparison;
    bool has_finding = false;
    comparison_init(&comparison, runs, trial->base_runs, trial->base_runs + trial->new_runs, false,
                    GROUPING_FUNCTIONS);
    ARRAY_EACH(function, &comparison.functions)
        has_finding |= verdict_is_real(change_verdict(&function->self, comparison.tolerance));
    rates->trips += comparison_gate(&comparison, 0.05).trips;
    rates->findings += has_finding;
    comparison_free(&comparison);
}

static Rates simulate(Trial trial) {
    static const Sketch program[FUNCTIONS + 1] = {{"main|a", 0},   {"main|b", 0}, {"main|c", 0},
                                                  {"main|a|d", 0}, {"main|e", 0}, {"main|f", 0},
                                                  {"main|c|g", 0}, {"main|h", 0}, {"main|i", 0},
                                                  {"main|j", 0},   {"main|k", 0}, {"main|l", 0}};
    const size_t count = trial.base_runs + trial.new_runs;
    Profile profiles[MOST_RUNS];
    Selection runs[MOST_RUNS];
    Rates rates = {0};
    uint64_t seed = 1;
    Error error;
    for (size_t run = 0; run < count; run++) {
        profile_from_sketch(&profiles[run], program);
        assert_true(selection_init(&runs[run], &profiles[run], &(Filter){0}, &error));
    }
    for (int i = 0; i < TRIALS; i++) {
        Selection drawn[MOST_RUNS];
        for (size_t run = 0; run < count; run++) {
            simulate_run(&profiles[run], &trial, run >= trial.base_runs, &seed);
            assert_true(selection_derive(&runs[run], "cpu", &drawn[run]));
        }
        judge(&trial, drawn, &rates);
        for (size_t run = 0; run < count; run++) {
            selection_free_derived(&drawn[run]);
        }
    }
    for (size_t run = 0; run < count; run++) {
        selection_free(&runs[run]);
        profile_free(&profiles[run]);
    }
    rates = (Rates){rates.trips / TRIALS, rates.findings / TRIALS};
    print_message("%zu against %zu runs of %g samples, drift %g, whole +%g, function +%g: trips "
                  "%g, finds %g\n",
                  trial.base_runs, trial.new_runs, trial.samples, trial.drift, trial.whole,
                  trial.function, rates.trips, rates.findings);
    return rates;
}

/* With room for three standard errors of the simulation itself. */
static void expect_at_most(double rate, double promised) {
    assert_true(rate <= promised + 3 * sqrt(promised / TRIALS));
}

TEST(an_unchanged_program_seldom_trips_the_gate_or_has_a_finding) {
    const Trial trials[] = {
        {1, 1, .samples = 100},
        {1, 1, .samples = 100000, .drift = 0.025},
        {1, 1, .samples = 1000, .coarser = 19},
        {2, 2, .samples = 100000, .drift = 0.1},
        {5, 1, .samples = 5000, .drift = 0.1},
        {5, 5, .samples = 5000, .drift = 0.2},
    };
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        const Rates rates = simulate(trials[i]);
        expect_at_most(rates.trips, GATE_FALSE_ALARMS);
        expect_at_most(rates.findings, 0.05);
    }
}

/* This is the worst case.  */
TEST(growth_of_exactly_the_threshold_seldom_trips_it) {
    expect_at_most(simulate((Trial){1, 1, .samples = 2000, .drift = 0.025, .whole = 0.05}).trips,
                   GATE_FALSE_ALARMS);
    expect_at_most(simulate((Trial){3, 3, .samples = 2000, .drift = 0.05, .whole = 0.05}).trips,
                   GATE_FALSE_ALARMS);
}

TEST(a_slower_program_trips_it) {
    assert_true(simulate((Trial){1, 1, .samples = 2000, .drift = 0.02, .whole = 0.3}).trips >= 0.9);
    assert_true(simulate((Trial){1, 1, .samples = 2000, .drift = 0.02, .function = 0.6}).trips >=
                0.9);
    assert_true(simulate((Trial){5, 5, .samples = 5000, .drift = 0.02, .whole = 0.15}).trips >=
                0.9);
}

TEST(tolerances_are_those_of_the_published_tables) {
    const struct {
        double chance;
        size_t degrees;
        double t;
    } table[] = {{0.05, 1, 12.706},
                 {0.05, 2, 4.303},
                 {0.01, 3, 5.841},
                 {0.05, 8, 2.306},
                 {0.001, 15, 4.073}};
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        assert_float_equal(tolerance_of(table[i].chance, table[i].degrees + 2).spread, table[i].t,
                           0.001);
    }
    assert_float_equal(tolerance_of(0.05, 2).sampling, 1.960, 0.001);
}

RUN_TESTS(T(an_unchanged_program_seldom_trips_the_gate_or_has_a_finding),
          T(growth_of_exactly_the_threshold_seldom_trips_it), T(a_slower_program_trips_it),
          T(tolerances_are_those_of_the_published_tables))
