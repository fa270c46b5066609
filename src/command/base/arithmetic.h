/* Small arithmetic. MIN and MAX come from <sys/param.h>. */
#pragma once

#include <stdint.h>
#include <sys/param.h>

/* -1, 0 or 1, for comparisons. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* `sum` plus `value`, but at most `limit`. Neither `sum` nor `limit` may be negative. */
static inline int64_t sum_up_to(int64_t sum, int64_t value, int64_t limit) {
    return value < limit - sum ? sum + value : limit;
}

/* The greatest one. Zero has every divisor. */
static inline uint64_t common_divisor(uint64_t left, uint64_t right) {
    while (right != 0) {
        const uint64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}
