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

static int64_t whole_periods(const Ledger *ledger, int64_t time) {
    return time - time % ledger->period;
}

static bool is_long_silence(const Ledger *ledger, int64_t elapsed) {
    return elapsed >= LONGEST_SILENCE * ledger->jiffy + 2 * ledger->period;
}

static int64_t take(int64_t *account) {
    const int64_t amount = *account;
    *account = 0;
    return amount;
}

static void add_unconfirmed(Ledger *ledger, int64_t change) {
    const int64_t sum = ledger->unconfirmed + change;
    ledger->unconfirmed = sum > 0 ? sum : 0;
    ledger->is_throttled = sum > (ledger->is_throttled ? 0 : MOST_UNCONFIRMED * ledger->jiffy);
}

static void book_user(Ledger *ledger, int64_t elapsed) {
    int64_t skipped = 0;
    if (ledger->has_perf && elapsed > ledger->period && !is_long_silence(ledger, elapsed)) {
        skipped = whole_periods(ledger, elapsed - ledger->period / 2);
    }
    const bool was_throttled = ledger->is_throttled;
    *(was_throttled ? &ledger->user : &ledger->kernel) += skipped;
    ledger->user += elapsed - skipped;
    ledger->clock += elapsed;
    add_unconfirmed(ledger, skipped - elapsed / TIME_ALLOWANCE);
    if (ledger->is_throttled && !was_throttled) {
        ledger->user += take(&ledger->kernel);
    }
}

static void book_kernel(Ledger *ledger, int64_t elapsed) {
    /* The period that has begun belongs to the perf tick that ends it. */
    const int64_t skipped = whole_periods(ledger, elapsed);
    ledger->kernel += skipped;
    ledger->clock += skipped;
}

static int64_t elapsed_until(const Ledger *ledger, int64_t now) {
    return now > ledger->clock ? now - ledger->clock : 0;
}

/* A long system call ends between ticks, so the clock alone would give it the next one's time. */
static void book_without_perf(Ledger *ledger, const Tick *tick, int64_t *account) {
    const int64_t least = elapsed_until(ledger, tick->now - ledger->jiffy);
    const int64_t most = elapsed_until(ledger, tick->now + ledger->jiffy);
    const int64_t weight = tick->charged < least  ? least
                           : tick->charged > most ? most
                                                  : tick->charged;
    *account += weight;
    ledger->clock += weight;
}

static bool is_kernel_time_overdue(Ledger *ledger, const Tick *tick) {
    const bool is_overdue =
        ledger->placed && tick->now - ledger->placed > LONGEST_WAIT * ledger->jiffy;
    if (tick->in_kernel || is_overdue || ledger->kernel == 0 || !ledger->placed) {
        ledger->placed = tick->now;
    }
    return is_overdue && ledger->kernel > 0;
}

static void book_kernel_tick(Ledger *ledger, const Tick *tick) {
    const int64_t elapsed = elapsed_until(ledger, tick->now);
    const int64_t before = ledger->kernel;
    if (ledger->is_throttled) {
        book_without_perf(ledger, tick, &ledger->kernel);
    } else {
        book_kernel(ledger, elapsed);
    }
    add_unconfirmed(ledger,
                    ledger->kernel - before - tick->charged - tick->charged / COUNT_ALLOWANCE);
}

int64_t ledger_tick(Ledger *ledger, Tick *tick) {
    if (ledger->has_perf) {
        if (tick->in_kernel) {
            book_kernel_tick(ledger, tick);
        } else {
            book_user(ledger, elapsed_until(ledger, tick->now));
        }
        tick->in_kernel = is_kernel_time_overdue(ledger, tick) || tick->in_kernel;
    } else {
        book_without_perf(ledger, tick, tick->in_kernel ? &ledger->kernel : &ledger->user);
    }
    int64_t *account = tick->in_kernel ? &ledger->kernel : &ledger->user;
    const int64_t stride = ledger->period << ledger->halvings;
    /* The POSIX timer fires every jiffy, however low a rate was asked for. */
    const int64_t least = stride - (ledger->has_perf ? ledger->period * 3 / 4 : ledger->jiffy / 2);
    return *account < least || *account < COST_SHARE * ledger->cost ? 0 : take(account);
}

int64_t ledger_skip(Ledger *ledger, int64_t now) {
    book_kernel(ledger, elapsed_until(ledger, now));
    return ledger->period - elapsed_until(ledger, now);
}

int64_t ledger_take_silence(Ledger *ledger, int64_t now) {
    const int64_t elapsed = elapsed_until(ledger, now);
    ledger->clock += elapsed;
    return elapsed;
}

void ledger_spend(Ledger *ledger, int64_t cost) {
    /* Ticks during a long sample are discarded. They were not in the kernel. */
    const int64_t merged = ledger->has_perf ? whole_periods(ledger, cost) : 0;
    ledger->user += merged;
    ledger->clock += merged;
    ledger->cost += (cost - ledger->cost) / COST_SMOOTHING;
}

void ledger_settle(Ledger *ledger, int64_t now, int64_t *user, int64_t *kernel) {
    const int64_t elapsed = elapsed_until(ledger, now);
    if (is_long_silence(ledger, elapsed) || ledger->is_throttled) {
        book_user(ledger, elapsed);
    } else if (ledger->has_perf) {
        book_kernel(ledger, elapsed);
    }
    *user = take(&ledger->user);
    *kernel = take(&ledger->kernel);
}
