#include "record/sample_weights.h"

enum {
    /*
     * The kernel cannot run this many jiffies without a tick that says so. A longer silence is a
     * stalled virtual machine, and stays with the code that it ends in.
     */
    LONGEST_SILENCE = 5,
    /*
     * Kernel time that no tick has placed for this many jiffies is thin, as that of interrupts and
     * switches is. It goes under the code that runs then, and not under some later system call.
     */
    LONGEST_WAIT = 40,
    /*
     * By chance, skipped ticks run ahead of the kernel's own count of its time. This many jiffies
     * ahead is no chance, after allowing a tenth more than that count and a thirtieth of all time.
     */
    MOST_UNCONFIRMED = 10,
    COUNT_ALLOWANCE = 10,
    TIME_ALLOWANCE = 30,
    /* Very deep stacks are sampled less often, so that walking takes this fraction at most. */
    COST_SHARE = 10,
    /* The cost is an average. If one dear sample delayed the next, dear stacks would be missed. */
    COST_SMOOTHING = 16,
};

static int64_t whole_periods(const SampleWeights *weights, int64_t time) {
    return time - time % weights->period;
}

static bool is_long_silence(const SampleWeights *weights, int64_t elapsed) {
    return elapsed >= LONGEST_SILENCE * weights->jiffy + 2 * weights->period;
}

static int64_t take(int64_t *pending) {
    const int64_t amount = *pending;
    *pending = 0;
    return amount;
}

static void add_unconfirmed(SampleWeights *weights, int64_t change) {
    const int64_t sum = weights->unconfirmed + change;
    weights->unconfirmed = sum > 0 ? sum : 0;
    weights->is_throttled = sum > (weights->is_throttled ? 0 : MOST_UNCONFIRMED * weights->jiffy);
}

static void book_user(SampleWeights *weights, int64_t elapsed) {
    int64_t skipped = 0;
    if (weights->has_perf && elapsed > weights->period && !is_long_silence(weights, elapsed)) {
        skipped = whole_periods(weights, elapsed - weights->period / 2);
    }
    const bool was_throttled = weights->is_throttled;
    *(was_throttled ? &weights->user : &weights->kernel) += skipped;
    weights->user += elapsed - skipped;
    weights->clock += elapsed;
    add_unconfirmed(weights, skipped - elapsed / TIME_ALLOWANCE);
    if (weights->is_throttled && !was_throttled) {
        weights->user += take(&weights->kernel);
    }
}

static void book_kernel(SampleWeights *weights, int64_t elapsed) {
    /* The period that has begun belongs to the perf tick that ends it. */
    const int64_t skipped = whole_periods(weights, elapsed);
    weights->kernel += skipped;
    weights->clock += skipped;
}

static int64_t elapsed_until(const SampleWeights *weights, int64_t now) {
    return now > weights->clock ? now - weights->clock : 0;
}

/* A long system call ends between ticks, so the clock alone would give it the next one's time. */
static void book_without_perf(SampleWeights *weights, const Tick *tick, int64_t *pending) {
    const int64_t least = elapsed_until(weights, tick->now - weights->jiffy);
    const int64_t most = elapsed_until(weights, tick->now + weights->jiffy);
    const int64_t weight = tick->charged < least  ? least
                           : tick->charged > most ? most
                                                  : tick->charged;
    *pending += weight;
    weights->clock += weight;
}

static bool is_kernel_time_overdue(SampleWeights *weights, const Tick *tick) {
    const bool is_overdue =
        weights->placed && tick->now - weights->placed > LONGEST_WAIT * weights->jiffy;
    if (tick->in_kernel || is_overdue || weights->kernel == 0 || !weights->placed) {
        weights->placed = tick->now;
    }
    return is_overdue && weights->kernel > 0;
}

static void book_kernel_tick(SampleWeights *weights, const Tick *tick) {
    const int64_t elapsed = elapsed_until(weights, tick->now);
    const int64_t before = weights->kernel;
    if (weights->is_throttled) {
        book_without_perf(weights, tick, &weights->kernel);
    } else {
        book_kernel(weights, elapsed);
    }
    add_unconfirmed(weights,
                    weights->kernel - before - tick->charged - tick->charged / COUNT_ALLOWANCE);
}

int64_t sample_weights_tick(SampleWeights *weights, Tick *tick) {
    if (weights->has_perf) {
        if (tick->in_kernel) {
            book_kernel_tick(weights, tick);
        } else {
            book_user(weights, elapsed_until(weights, tick->now));
        }
        tick->in_kernel = is_kernel_time_overdue(weights, tick) || tick->in_kernel;
    } else {
        book_without_perf(weights, tick, tick->in_kernel ? &weights->kernel : &weights->user);
    }
    int64_t *pending = tick->in_kernel ? &weights->kernel : &weights->user;
    const int64_t stride = weights->period << weights->halvings;
    /* The POSIX timer fires every jiffy, however low a rate was asked for. */
    const int64_t least =
        stride - (weights->has_perf ? weights->period * 3 / 4 : weights->jiffy / 2);
    return *pending < least || *pending < COST_SHARE * weights->cost ? 0 : take(pending);
}

int64_t sample_weights_skip(SampleWeights *weights, int64_t now) {
    book_kernel(weights, elapsed_until(weights, now));
    return weights->period - elapsed_until(weights, now);
}

int64_t sample_weights_take_silence(SampleWeights *weights, int64_t now) {
    const int64_t elapsed = elapsed_until(weights, now);
    weights->clock += elapsed;
    return elapsed;
}

void sample_weights_spend(SampleWeights *weights, int64_t cost) {
    /* Ticks during a long sample are discarded. They were not in the kernel. */
    const int64_t merged = weights->has_perf ? whole_periods(weights, cost) : 0;
    weights->user += merged;
    weights->clock += merged;
    weights->cost += (cost - weights->cost) / COST_SMOOTHING;
}

void sample_weights_settle(SampleWeights *weights, int64_t now, int64_t *user, int64_t *kernel) {
    const int64_t elapsed = elapsed_until(weights, now);
    if (is_long_silence(weights, elapsed) || weights->is_throttled) {
        book_user(weights, elapsed);
    } else if (weights->has_perf) {
        book_kernel(weights, elapsed);
    } else {
        /* On a busy machine, a thread can run between the kernel's ticks for some time. */
        book_without_perf(weights, &(Tick){.now = now}, &weights->user);
    }
    *user = take(&weights->user);
    *kernel = take(&weights->kernel);
}
