/* Simulates a thread and its two timers, where the true split of its time is known. */
#include "record/sample_weights.h"

#include <stdlib.h>

#include "unit.h"

enum { STEP = 10000, PERIOD = 990000, JIFFY = 4000000, LENGTH = 2000000 /* steps: 20 s */ };

typedef struct Outcome {
    int64_t true_kernel;
    int64_t user;
    int64_t kernel;
    int64_t samples;
} Outcome;

/* The thread switches mode after random stretches of up to these many steps. */
static Outcome simulate(bool has_perf, unsigned halvings, uint32_t longest_user,
                        uint32_t longest_kernel) {
    SampleWeights weights = {
        .period = PERIOD, .jiffy = JIFFY, .has_perf = has_perf, .halvings = halvings};
    Outcome outcome = {0};
    uint64_t seed = longest_user;
    int64_t now = 0;
    for (bool in_kernel = false; now < (int64_t)LENGTH * STEP; in_kernel = !in_kernel) {
        int64_t pending = 0;
        for (uint32_t left = 1 + random_below(&seed, in_kernel ? longest_kernel : longest_user);
             left > 0; left--) {
            now += STEP;
            outcome.true_kernel += in_kernel ? STEP : 0;
            pending += in_kernel && now % JIFFY == 0 ? JIFFY : 0;
            if (!in_kernel && now % (has_perf ? PERIOD : JIFFY) == 0) {
                Tick tick = {now, JIFFY, false};
                const int64_t weight = sample_weights_tick(&weights, &tick);
                *(tick.in_kernel ? &outcome.kernel : &outcome.user) += weight;
                outcome.samples += weight > 0;
            }
        }
        if (pending) {
            outcome.kernel += sample_weights_tick(&weights, &(Tick){now, pending, true});
        }
    }
    int64_t user = 0;
    int64_t kernel = 0;
    sample_weights_settle(&weights, now, &user, &kernel);
    assert_in_range(outcome.user + outcome.kernel + user + kernel, now - 6 * JIFFY, now + JIFFY);
    return outcome;
}

TEST(weights_add_up_to_the_clock_and_split_as_the_time_did) {
    static const uint32_t mixes[][2] = {{100, 1}, {20, 20}, {2, 60}, {3000, 3000}, {300, 9000}};
    for (size_t i = 0; i < sizeof mixes / sizeof *mixes; i++) {
        for (int has_perf = 0; has_perf <= 1; has_perf++) {
            const Outcome outcome = simulate(has_perf, 0, mixes[i][0], mixes[i][1]);
            const int64_t error = llabs(outcome.kernel - outcome.true_kernel);
            assert_in_range(error, 0, (int64_t)LENGTH * STEP / (has_perf ? 100 : 40));
        }
    }
}

TEST(without_perf_an_end_that_no_tick_saw_is_kept_to_within_a_jiffy) {
    for (int64_t now = 0; now < 8 * JIFFY; now += JIFFY / 3) {
        SampleWeights weights = {.period = PERIOD, .jiffy = JIFFY};
        int64_t user = 0;
        int64_t kernel = 0;
        sample_weights_settle(&weights, now, &user, &kernel);
        assert_in_range(now - user - kernel, 0, JIFFY);
    }
}

TEST(a_halved_rate_gives_fewer_samples_and_the_same_times) {
    for (int has_perf = 0; has_perf <= 1; has_perf++) {
        const Outcome outcome = simulate(has_perf, 4, 300, 100);
        const int64_t expected = outcome.user / (PERIOD << 4);
        assert_in_range(outcome.samples, expected * 9 / 10, expected * 11 / 10);
        assert_in_range(llabs(outcome.kernel - outcome.true_kernel), 0,
                        (int64_t)LENGTH * STEP / 40);
    }
}

TEST(ticks_that_the_kernel_throttles_are_not_its_time) {
    for (int64_t allowed = 1; allowed <= 3; allowed++) {
        for (uint32_t kernel_percent = 0; kernel_percent <= 30; kernel_percent += 15) {
            SampleWeights weights = {.period = PERIOD, .jiffy = JIFFY, .has_perf = true};
            uint64_t seed = 1;
            int64_t kernel = 0;
            int64_t this_jiffy = 0;
            for (int64_t now = STEP; now < (int64_t)LENGTH * STEP; now += STEP) {
                const bool in_kernel = random_below(&seed, 100) < kernel_percent;
                this_jiffy = now % JIFFY == 0 ? 0 : this_jiffy;
                if (in_kernel ? now % JIFFY == 0 : now % PERIOD == 0 && this_jiffy++ < allowed) {
                    Tick tick = {now, JIFFY, in_kernel};
                    const int64_t weight = sample_weights_tick(&weights, &tick);
                    kernel += tick.in_kernel ? weight : 0;
                }
            }
            assert_in_range(llabs(kernel * 100 / ((int64_t)LENGTH * STEP) - kernel_percent), 0, 3);
        }
    }
}

TEST(a_stall_stays_with_the_code_that_it_ends_in) {
    SampleWeights weights = {.period = PERIOD, .jiffy = JIFFY, .has_perf = true};
    assert_int_equal(sample_weights_tick(&weights, &(Tick){.now = 50 * JIFFY}), 50 * JIFFY);
}

TEST(dear_samples_come_less_often_and_weigh_more) {
    SampleWeights weights = {.period = PERIOD, .jiffy = JIFFY, .has_perf = true};
    int samples = 0;
    for (int64_t tick = 1; tick <= 10000; tick++) {
        if (sample_weights_tick(&weights, &(Tick){.now = tick * PERIOD}) > 0) {
            sample_weights_spend(&weights, PERIOD / 2);
            samples++;
        }
    }
    assert_in_range(samples, 1900, 2100); /* half a period each is then a tenth of the time */
}

RUN_TESTS(T(weights_add_up_to_the_clock_and_split_as_the_time_did),
          T(without_perf_an_end_that_no_tick_saw_is_kept_to_within_a_jiffy),
          T(a_halved_rate_gives_fewer_samples_and_the_same_times),
          T(ticks_that_the_kernel_throttles_are_not_its_time),
          T(a_stall_stays_with_the_code_that_it_ends_in),
          T(dear_samples_come_less_often_and_weigh_more))
