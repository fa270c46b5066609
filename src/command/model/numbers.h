/* Numbers for people. Each comes back by value, so use `.text` within the same expression. */
#pragma once

#include <stdint.h>

typedef struct Number {
    char text[32];
} Number;

/* "1,234" */
Number number_count(int64_t count);

/* Three digits and a unit: "1.23 s", "740 ms" */
Number number_time(int64_t nanoseconds);

/* Likewise: "1.23 MB" */
Number number_size(int64_t bytes);

/* A count, or from 100,000 on three digits and a prefix: "1.23 M" */
Number number_rounded(int64_t count);

/* For data formats: every digit, with a point if the unit has decimals. */
Number number_exact(int64_t value, const char *unit);

/* A time or a size if the unit is nanoseconds or bytes, and otherwise a count. */
Number number_amount(int64_t value, const char *unit);

/* "12.3%" */
Number number_percent(double fraction);

/* Zero if `whole` is. */
static inline double fraction_of(int64_t part, int64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

static inline const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}
