#include "formats/xtrace/clock.h"

#include "base/clock.h"
#include "base/memory.h"

#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

/* Processes read the clock before they write, so a record may come this late. */
#define LONGEST_DELAY (2 * SECOND)

/* Since 1970, this is the year 2223. It keeps nanoseconds, and their differences, in range. */
static const int64_t latest_second = 8000000000;

const XtraceClock xtrace_clocks[] = {
    {"YYYY-MM-DD hh:mm:ss?", 0},
    {"hh:mm:ss?", DAY},
    {"hh:mm:ssfff", DAY},
    {"mm:ss.", HOUR},
    {"ssssssssss?", 0},
    {"ssssssssssfff", 0},
    {"ssssssssssffffff", 0},
    {"ssssssssssfffffffff", 0},
    {"mmssfff", HOUR},
    {"mmssffffff", HOUR},
    {"hhmmssfff", DAY},
    {"hhmmssffffff", DAY},
    {"hhmmss.", DAY},
    {"mm_ssfff", HOUR},
    {"ss.", MINUTE},
    {"S.", 0},
    {0},
};

typedef struct Reading {
    int64_t year, month, day, hour, minute, second;
    int64_t fraction;
    size_t decimals;
} Reading;

static void add_fraction(Reading *reading, char digit) {
    static const int32_t units[] = {100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    if (reading->decimals < COUNT_OF(units)) {
        reading->fraction += (int64_t)units[reading->decimals++] * (digit - '0');
    }
}

/* NULL if there is none. Locales write a comma, and "%s:%N" is a common recipe. */
static const char *read_fraction(Reading *reading, const char *at, const char *end) {
    enum { FEWEST_DIGITS = 3, FEWEST_AFTER_COLON = 6 /* fewer are a line's number */ };
    if (end - at < 2 || (*at != '.' && *at != ',' && *at != ':')) {
        return NULL;
    }
    /* BSD's date has no %N, and prints the letter. */
    if (at[0] == '.' && at[1] == 'N') {
        return at + 2;
    }
    const char *last = at + 1;
    while (last < end && is_digit(*last)) {
        last++;
    }
    if (last - at <= (*at == ':' ? FEWEST_AFTER_COLON : FEWEST_DIGITS)) {
        return NULL;
    }
    while (++at < last) {
        add_fraction(reading, *at);
    }
    return last;
}

static const char *read_digit(int64_t *field, const char *at, const char *end) {
    if (at == end || !is_digit(*at)) {
        return NULL;
    }
    *field = *field * 10 + (*at - '0');
    return at + 1;
}

static const char *read_symbol(Reading *reading, char symbol, const char *at, const char *end) {
    const char *next = NULL;
    switch (symbol) {
    case 'Y':
        return read_digit(&reading->year, at, end);
    case 'M':
        return read_digit(&reading->month, at, end);
    case 'D':
        return read_digit(&reading->day, at, end);
    case 'h':
        return read_digit(&reading->hour, at, end);
    case 'm':
        return read_digit(&reading->minute, at, end);
    case 's':
        return read_digit(&reading->second, at, end);
    case 'S':
        while (reading->second < latest_second && (at = read_digit(&reading->second, at, end))) {
            next = at;
        }
        return next;
    case 'f':
        if (at == end || !is_digit(*at)) {
            return NULL;
        }
        add_fraction(reading, *at);
        return at + 1;
    case '.':
        return read_fraction(reading, at, end);
    case '?':
        next = read_fraction(reading, at, end);
        return next ? next : at;
    case '_':
        return at < end && *at == '.' ? at + 1 : NULL;
    case '-':
        return at < end && (*at == '-' || *at == '/') ? at + 1 : NULL;
    case ' ':
        return at < end && (*at == ' ' || *at == 'T' || *at == '_' || *at == '-') ? at + 1 : NULL;
    default:
        return at < end && *at == symbol ? at + 1 : NULL;
    }
}

/* timegm would take longer than all the rest of a record. Years here start in March. */
static int64_t days_since_1970(const Reading *reading) {
    enum { DAYS_BEFORE_1970 = 719469 };
    const int64_t year = reading->year - (reading->month < 3);
    const int64_t month = (reading->month + 9) % 12;
    const int64_t leap_days = year / 4 - year / 100 + year / 400;
    return 365 * year + leap_days + (153 * month + 2) / 5 + reading->day - DAYS_BEFORE_1970;
}

const char *xtrace_clock_read(const XtraceClock *clock, const char *at, const char *end,
                              int64_t *time) {
    Reading reading = {0};
    for (const char *symbol = clock->picture; *symbol && at; symbol++) {
        at = read_symbol(&reading, *symbol, at, end);
    }
    if (!at || (at < end && is_digit(*at)) || reading.hour > 23 || reading.minute > 59 ||
        (clock->period && reading.second > 60)) {
        return NULL;
    }
    const int64_t days = reading.year ? days_since_1970(&reading) : 0;
    const int64_t seconds =
        ((days * 24 + reading.hour) * 60 + reading.minute) * 60 + reading.second;
    if (seconds < 0 || seconds >= latest_second) {
        return NULL;
    }
    *time = seconds * SECOND + reading.fraction;
    return at;
}

int64_t xtrace_timeline_advance(XtraceTimeline *timeline, int64_t reading) {
    const int64_t period = timeline->clock->period;
    int64_t step = timeline->has_started ? reading - timeline->reading : 0;
    timeline->has_started = true;
    if (period && step < -LONGEST_DELAY) {
        step += period;
    } else if (period && step > period - LONGEST_DELAY) {
        step -= period;
    }
    /* One old record is a late one. Two in a row mean that the clock was set. */
    const bool was_behind = timeline->is_behind;
    timeline->is_behind = step < -LONGEST_DELAY;
    if (step >= 0 || (timeline->is_behind && was_behind)) {
        timeline->resets += timeline->is_behind;
        timeline->is_behind = false;
        timeline->reading = reading;
    }
    step = step > 0 && step <= INT64_MAX - timeline->now ? step : 0;
    timeline->now += step;
    return step;
}
