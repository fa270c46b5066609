/* The timestamps in shell traces. */
#pragma once

#include "base/span.h"

/*
 * A way to write the time. In its picture each of Y, M, D, h, m, s and f (a fraction) is a digit,
 * and S is any number of seconds. "." is a decimal mark with its digits, "?" is one that may be
 * absent, and "_" is a plain dot.
 */
typedef struct XtraceClock {
    const char *picture;
    int64_t period; /* in nanoseconds, after which it starts again; zero if it never does */
} XtraceClock;

/* Those that are easier to tell come first. A row of zeros ends it. */
extern const XtraceClock xtrace_clocks[];

/* Reads a time, in nanoseconds. Returns what follows it, or NULL. */
const char *xtrace_clock_read(const XtraceClock *clock, const char *at, const char *end,
                              int64_t *time);

/* Turns readings into time since the first, which never goes back. Set `clock`; zero the rest. */
typedef struct XtraceTimeline {
    const XtraceClock *clock;
    int64_t reading; /* the latest */
    int64_t now;
    bool has_started;
    bool is_behind;
    size_t resets; /* how often the clock was set back */
} XtraceTimeline;

/* Returns how far `now` has moved. */
int64_t xtrace_timeline_advance(XtraceTimeline *timeline, int64_t reading);
