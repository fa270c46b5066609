/* A program that embeds Steps, and gives it a builtin. Its script is the data in this file. */
#include <stdio.h>

#include "steps.h"

#define CALL(function, count) \
    { STEP_CALL, __LINE__, &(function), count }
#define YIELD \
    { STEP_YIELD, __LINE__, NULL, 0 }
#define SCRIPT(function, steps_) \
    { .name = (function), .file = __FILE__, .steps = (steps_) }

static uint32_t checksum = 1;

static void shuffle_checksum(void) {
    for (int i = 0; i < 36000; i++) {
        checksum ^= checksum << 13;
        checksum ^= checksum >> 17;
        checksum ^= checksum << 5;
    }
}

static Function shuffle = {.name = "shuffle", .builtin = shuffle_checksum};

static const Step numbers_steps[] = {
    CALL(shuffle, 1), /* before the yield */
    YIELD,
    CALL(shuffle, 3), /* after it */
    {0},
};
static Function numbers = SCRIPT("numbers", numbers_steps);

static const Step total_steps[] = {
    CALL(numbers, 1), /* starts the generator */
    CALL(shuffle, 4), /* while it is suspended */
    CALL(numbers, 1), /* resumes it */
    {0},
};
static Function total = SCRIPT("total", total_steps);

int main(void) {
    steps_start();
    for (int i = 0; i < 1000; i++) {
        steps_run(&total);
    }
    printf("%u\n", checksum);
    return 0;
}
