#include "model/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/profile.h"

Number number_count(int64_t count) {
    Number plain;
    Number grouped = {0};
    const int length = snprintf(plain.text, sizeof plain.text, "%" PRId64, count);
    char *to = grouped.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0) {
            *to++ = ',';
        }
        *to++ = plain.text[i];
    }
    return grouped;
}

/* `units` are a thousand times apart. */
static Number scale(int64_t amount, const char *const *units, size_t unit_count) {
    double value = (double)amount;
    size_t unit = 0;
    for (; unit + 1 < unit_count && fabs(value) >= 999.5; unit++) {
        value /= 1000;
    }
    const int decimals = unit == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);
    Number number = {"0"};
    if (amount != 0) {
        snprintf(number.text, sizeof number.text, "%.*f %s", decimals, value, units[unit]);
    }
    return number;
}

Number number_time(int64_t nanoseconds) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    return scale(nanoseconds, units, COUNT_OF(units));
}

Number number_size(int64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    return scale(bytes, units, COUNT_OF(units));
}

Number number_rounded(int64_t count) {
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
    return count < 100000 ? number_count(count) : scale(count, units, COUNT_OF(units));
}

Number number_exact(int64_t value, const char *unit) {
    const int decimals = unit_decimals(unit);
    Number number;
    int length = snprintf(number.text, sizeof number.text, "%.*" PRId64, decimals + 1, value);
    if (decimals > 0) {
        char *point = &number.text[length - decimals];
        memmove(point + 1, point, (size_t)decimals + 1);
        for (*point = '.'; number.text[length] == '0'; length--) {
        }
        number.text[length + (number.text[length] != '.')] = '\0';
    }
    return number;
}

Number number_amount(int64_t value, const char *unit) {
    if (strcmp(unit, "bytes") == 0) {
        return number_size(value);
    }
    return unit_is_time(unit)    ? number_time(value)
           : unit_decimals(unit) ? number_exact(value, unit)
                                 : number_count(value);
}

Number number_percent(double fraction) {
    Number number = {"<0.1%"};
    if (fraction == 0 || fraction >= 0.0005) {
        snprintf(number.text, sizeof number.text, "%.1f%%", 100 * fraction);
    }
    return number;
}
