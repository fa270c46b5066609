/* The units that other tools declare, as Seam names them. */
#include "base/clock.h"
#include "base/memory.h"
#include "formats/import/import.h"

static bool has_word(const char *words, Span wanted) {
    for (Span rest = span_of(words); !span_is_empty(rest);) {
        const Span word = span_take_word(&rest);
        if (span_size(word) == span_size(wanted) &&
            strncasecmp(word.start, wanted.start, span_size(word)) == 0) {
            return true;
        }
    }
    return false;
}

Unit import_unit(Span declared) {
    static const struct {
        const char *spellings;
        const char *name;
        int64_t scale;
    } units[] = {
        {"ns nanosecond nanoseconds", "nanoseconds", 1},
        {"us µs microsecond microseconds", "nanoseconds", MICROSECOND},
        {"ms millisecond milliseconds", "nanoseconds", MILLISECOND},
        {"s sec second seconds", "nanoseconds", SECOND},
        {"b byte bytes", "bytes", 1},
        {"kb kilobytes", "bytes", 1 << 10},
        {"mb megabytes", "bytes", 1 << 20},
        {"none", "count", 1},
    };
    Span rest = declared;
    uint64_t factor = 0;
    factor = span_take_unsigned(&rest, &factor) ? factor : 1;
    for (size_t i = 0; i < COUNT_OF(units) && factor > 0 && factor <= UINT32_MAX; i++) {
        if (has_word(units[i].spellings, rest)) {
            return (Unit){span_of(units[i].name), units[i].scale * (int64_t)factor};
        }
    }
    return (Unit){span_is_empty(declared) ? span_of("count") : declared, 1};
}

bool import_scale(int64_t *value, int64_t scale, Error *error) {
    return !__builtin_mul_overflow(*value, scale, value) ||
           FAIL(error, "a cost is larger than the limit of 2^63 - 1");
}

int import_decimals(Span number) {
    int64_t millionths = 0;
    if (!span_take_decimal(&number, 6, &millionths)) {
        return 0;
    }
    return millionths % 1000 ? 6 : millionths % 1000000 ? 3 : 0;
}
