#include "cli/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"

bool parse_flag(const char *text, void *boolean, Error *error) {
    (void)text;
    (void)error;
    *(bool *)boolean = true;
    return true;
}

bool parse_string(const char *text, void *string, Error *error) {
    *(const char **)string = text;
    return text[0] || FAIL(error, "its value is empty");
}

bool parse_time(const char *text, void *nanoseconds, Error *error) {
    static const struct {
        const char *suffix;
        double size;
    } units[] = {{"", SECOND}, {"s", SECOND},      {"ms", MILLISECOND}, {"us", MICROSECOND},
                 {"ns", 1},    {"m", 60 * SECOND}, {"h", 3600 * SECOND}};
    char *suffix = NULL;
    const double number = strtod(text, &suffix);
    for (size_t i = 0; i < COUNT_OF(units) && suffix > text; i++) {
        if (strcmp(suffix, units[i].suffix) == 0 && number >= 0 &&
            number * units[i].size < (double)(INT64_MAX / 2)) {
            *(int64_t *)nanoseconds = llround(number * units[i].size);
            return true;
        }
    }
    return FAIL(error, "\"%s\" is not a time such as 1.5s or 200ms", text);
}

bool parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *value,
                   Error *error) {
    char *end = NULL;
    errno = 0;
    *value = strtoll(text, &end, 10);
    const bool is_number = end > text && !*end;
    if (is_number && !errno && *value >= lowest && *value <= highest) {
        return true;
    }
    if (highest >= INT32_MAX && (!is_number || *value < lowest)) { /* a limit that nobody meets */
        return FAIL(error, "\"%s\" is not a whole number from %" PRId64 " up", text, lowest);
    }
    return FAIL(error, "\"%s\" is not a whole number from %" PRId64 " to %" PRId64, text, lowest,
                highest);
}

bool parse_choice(const char *text, const Choices *choices, unsigned *index, Error *error) {
    for (*index = 0; choices_name(choices, *index); ++*index) {
        if (strcmp(choices_name(choices, *index), text) == 0) {
            return true;
        }
    }
    OWNED_STRING names = choices_list(choices);
    return FAIL(error, "\"%s\" is unknown; it can be %s", text, names);
}

bool parse_count(const char *text, void *size, Error *error) {
    int64_t value = 0;
    const bool is_valid = parse_integer(text, 0, INT32_MAX, &value, error);
    *(size_t *)size = (size_t)value;
    return is_valid;
}

bool parse_rows(const char *text, void *size, Error *error) {
    return parse_count(strcmp(text, "all") == 0 ? "0" : text, size, error);
}

bool parse_percent(const char *text, void *fraction, Error *error) {
    char *end = NULL;
    const double number = strtod(text, &end);
    *(double *)fraction = number / 100;
    /* A bare 0.05 may mean either 5% or 0.05%. */
    const bool is_clear = strcmp(end, "%") == 0 || (!*end && (number >= 1 || number == 0));
    return (end > text && is_clear && number >= 0 && isfinite(number)) ||
           FAIL(error, "\"%s\" is not a percentage such as 5%% or 0.5%%", text);
}

bool parse_pid(const char *text, void *pid, Error *error) {
    int64_t value = 0;
    const bool is_valid = parse_integer(text, 1, INT32_MAX, &value, error);
    *(pid_t *)pid = (pid_t)value;
    return is_valid;
}
