#include "record/ledger.h"

enum {
    /* The kernel cannot run this many jiffies without a tick that says so. A longer silence is a
     * stalled virtual machine or a blocked signal, and stays with the code that it ends in. */
    LONGEST_SILENCE = 5,
    /* Very deep stacks are sampled less often, so that walking takes this fraction at most. */
    COST_SHARE = 10,
    /* The cost is an average. If one dear sample delayed the next, dear stacks would be missed. */
    COST_SMOOTHING = 16,
};

static int64_t whole_periods(const Ledger *ledger, int64_t time) {
    return time - time % ledger->period;
}

static void book_user(Ledger *ledger, int64_t elapsed) {
    int64_t skipped = 0;
    if (ledger->has_perf && elapsed > ledger->period &&
        elapsed < LONGEST_SILENCE * ledger->jiffy + 2 * ledger->period) {
        skipped = whole_periods(ledger, elapsed - ledger->period / 2);
    }
    ledger->kernel += skipped;
    ledger->user += elapsed - skipped;
    ledger->clock += elapsed;
}

static void book_kernel(Ledger *ledger, int64_t elapsed) {
    /* The period that has begun belongs to the perf tick that ends it. */
    const int64_t skipped = ledger->has_perf ? whole_periods(ledger, elapsed) : elapsed;
    ledger->kernel += skipped;
    ledger->clock += skipped;
}

static int64_t elapsed_until(const Ledger *ledger, int64_t now) {
    return now > ledger->clock ? now - ledger->clock : 0;
}

static int64_t take(int64_t *account) {
    const int64_t amount = *account;
    *account = 0;
    return amount;
}

int64_t ledger_tick(Ledger *ledger, int64_t now, bool in_kernel) {
    (in_kernel ? book_kernel : book_user)(ledger, elapsed_until(ledger, now));
    int64_t *account = in_kernel ? &ledger->kernel : &ledger->user;
    /* The POSIX timer fires every jiffy, however low a rate was asked for. */
    const bool too_soon = !ledger->has_perf && *account < ledger->period - ledger->jiffy / 2;
    return too_soon || *account < COST_SHARE * ledger->cost ? 0 : take(account);
}

void ledger_spend(Ledger *ledger, int64_t cost) {
    /* Ticks during a long sample merge into one signal. They were not in the kernel. */
    const int64_t merged = ledger->has_perf ? whole_periods(ledger, cost) : 0;
    ledger->user += merged;
    ledger->clock += merged;
    ledger->cost += (cost - ledger->cost) / COST_SMOOTHING;
}

void ledger_settle(Ledger *ledger, int64_t now, int64_t *user, int64_t *kernel) {
    book_user(ledger, elapsed_until(ledger, now));
    *user = take(&ledger->user);
    *kernel = take(&ledger->kernel);
}
