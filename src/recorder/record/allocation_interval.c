/*
 * The interval is the finer of two. One grows with the bytes allocated so far, so that even a short
 * run has thousands of samples. The other keeps a pace that costs the program about one percent.
 */
#include "record/allocation_interval.h"

#include "arch/arch.h"
#include "record/channel.h"
#include "record/sampled_blocks.h"
#include "syscall/syscall.h"

enum {
    FINEST_INTERVAL = 2 << 10,
    SHARES_OF_TOTAL = 6000, /* a tenth of the bytes then has a standard error under 3% */
    ROOT_SCALE_BITS = 3,    /* at first it is the square root of eight times the total */
    SAMPLES_TO_SETTLE = 32, /* about how many it takes to change the pace */
    /* The pace slackens, so that a leak does not fill a table. */
    BLOCKS_TO_HALVE_PACE = 8192,
    MOST_HALVINGS = 12,
    USUAL_WALK = 75000, /* in ticks */
    MOST_STRETCH = 4096,
    STRETCHED_GAP = 1000000, /* in ticks, for each usual walk's worth of a dear one */
};

/* These keep products within 128 bits, and draws within 64. */
#define COARSEST_INTERVAL (UINT64_C(1) << 40)
typedef unsigned __int128 Wide;

/* Threads may lose each other's updates, which only changes the pace. */
static _Atomic uint64_t total;
static _Atomic uint64_t paced_interval = FINEST_INTERVAL;
static _Atomic int64_t last_tick;
static THREAD_LOCAL uint64_t stretch;

static uint64_t smaller(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static uint64_t larger(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static uint64_t bound(uint64_t interval) {
    return larger(FINEST_INTERVAL, smaller(interval, COARSEST_INTERVAL));
}

uint64_t allocation_interval(void) {
    const uint64_t bytes = total;
    const uint64_t root = UINT64_C(1) << (64 - __builtin_clzll(bytes | 1) + ROOT_SCALE_BITS) / 2;
    return bound(smaller(paced_interval, larger(root, bytes / SHARES_OF_TOTAL)));
}

/* A period's nanoseconds, taken as the processor's ticks, give a few samples to each period. */
static uint64_t wanted_gap(void) {
    const WireHeader *header = channel_header();
    const uint64_t halvings = header->halvings + blocks_count() / BLOCKS_TO_HALVE_PACE;
    return larger((uint64_t)header->period << smaller(halvings, MOST_HALVINGS),
                  stretch > 1 ? stretch * STRETCHED_GAP : 0);
}

uint64_t allocation_interval_note_walk(int64_t cost) {
    static THREAD_LOCAL uint64_t last_cost;
    /* One slow walk alone may have met a page fault, or a function to describe. */
    stretch = smaller(smaller((uint64_t)cost, last_cost) / USUAL_WALK, MOST_STRETCH);
    last_cost = (uint64_t)cost;
    return stretch;
}

void allocation_interval_note_sample(uint64_t size, uint64_t interval) {
    enum { FRACTION_BITS = 12 };
    const int64_t tick = arch_ticks();
    const int64_t gap = tick - atomic_exchange(&last_tick, tick);
    const uint64_t wanted = wanted_gap();
    const uint64_t factor = ((SAMPLES_TO_SETTLE + 1) * wanted << FRACTION_BITS) /
                            (SAMPLES_TO_SETTLE * wanted + (gap > 1 ? (uint64_t)gap : 1));
    paced_interval = bound(allocation_interval() * factor >> FRACTION_BITS);
    total += smaller(larger(size, interval), COARSEST_INTERVAL);
}

uint64_t allocation_interval_draw(uint64_t interval, uint64_t random) {
    enum { FRACTION_BITS = 24 };
    const uint64_t ln_2 = UINT64_C(0xb17217f8); /* in 32 fractional bits */
    /* -log2 of `random` as a fraction: squaring a mantissa shifts its logarithm by one bit. */
    const int zeros = __builtin_clzll(random | 1);
    uint64_t mantissa = (random | 1) << zeros >> 32;
    uint64_t logarithm = (uint64_t)(zeros + 1) << FRACTION_BITS;
    for (int bit = FRACTION_BITS - 1; bit >= 0; bit--) {
        const uint64_t square = mantissa * mantissa;
        const uint64_t carry = square >> 63;
        mantissa = square >> (31 + carry);
        logarithm -= carry << bit;
    }
    return 1 + (uint64_t)((Wide)interval * logarithm * ln_2 >> (FRACTION_BITS + 32));
}
