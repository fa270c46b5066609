/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <locale.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define RUN_TESTS(...)                                    \
    int main(void) {                                      \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        setlocale(LC_CTYPE, "C.UTF-8");                   \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#define T cmocka_unit_test

/* A seeded generator, so that a failure comes back on every run. */
static inline uint32_t random_below(uint64_t *seed, uint32_t limit) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*seed >> 32) * limit >> 32);
}
