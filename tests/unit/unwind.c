/* Steps through real code one instruction at a time, and unwinds at each. */
#include <execinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "live.h"
#include "record/sample.h"
#include "record/signals.h"
#include "stepping.h"
#include "unit.h"

static Sample sample;
static long broken_steps;

static void check_step(const Registers *registers) {
    bool has_caller = false;
    sample_take(&sample, signals_current_memory(), registers);
    for (size_t i = 0; i < sample.walk.native.count; i++) {
        has_caller = has_caller || sample.native_frames[i].function == (uintptr_t)step_through;
    }
    broken_steps += !sample.walk.native.is_whole || !has_caller;
}

static int compare_doubles(const void *left, const void *right) {
    return (int)copysign(1, *(const double *)left - *(const double *)right);
}

/* Over-aligned and of variable size, which makes gcc describe its frame with expressions. */
__attribute__((noinline)) static void use_realigned_stack(size_t size) {
    _Alignas(64) char aligned[64];
    char *sized = alloca(size);
    snprintf(sized, size, "%f", sin((double)size));
    snprintf(aligned, sizeof aligned, "%s", sized);
}

/* The first call of each libc function goes through the PLT and the dynamic linker. */
static void use_libraries(void) {
    static volatile size_t size = 40;
    double numbers[] = {3, 1, 4, 1, 5, 9, 2, 6};
    struct timespec now;
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare_doubles);
    use_realigned_stack(size);
    /* The coarse clock, because stepping makes the vDSO's other loops retry for ever. */
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

TEST(every_instruction_unwinds_through_libc_the_plt_and_the_vdso) {
    assert_true(step_through(use_libraries, check_step) > 2000);
    assert_int_equal(broken_steps, 0);
}

static void *libgccs[64];
static int libgcc_count;
static SeamNativeFrame ours[128];
static size_t our_count;

/* The first frame is that of seam_walk_here. */
static void copy_frames(SeamWalk *walk, void *unused) {
    (void)unused;
    our_count = walk->native_count - 1;
    memcpy(ours, walk->native + 1, our_count * sizeof *ours);
}

static void trace_both_ways(int number) {
    (void)number;
    seam_walk_here(copy_frames, NULL);     /* NOLINT(bugprone-signal-handler) */
    libgcc_count = backtrace(libgccs, 64); /* NOLINT(bugprone-signal-handler) */
}

TEST(a_stack_through_a_signal_handler_is_the_one_libgcc_finds) {
    signal(SIGUSR1, trace_both_ways);
    raise(SIGUSR1);
    assert_int_equal(our_count, libgcc_count);
    /* In a caller, our pc is the byte before the return address. */
    for (size_t i = 1; i < our_count; i++) {
        assert_in_range((uintptr_t)libgccs[i] - ours[i].pc, 0, 1);
    }
}

TEST(wild_registers_end_a_walk_without_a_crash) {
    signals_start(thread_handle_tick, thread_handle_overflow); /* cmocka has taken SIGSEGV */
    uintptr_t stack[512];
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        const uintptr_t near[] = {0, (uintptr_t)stack, (uintptr_t)qsort, (uintptr_t)compare_doubles,
                                  UINTPTR_MAX - 8192};
        Registers registers = {.known = UINT64_MAX};
        for (size_t i = 0; i < 512; i++) {
            stack[i] = near[random_below(&seed, 5)] + random_below(&seed, 8192);
        }
        memcpy(registers.values, stack, sizeof registers.values);
        sample_take(&sample, signals_current_memory(), &registers);
        assert_in_range(sample.walk.native.count, 1, WIRE_MAX_FRAMES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        T(every_instruction_unwinds_through_libc_the_plt_and_the_vdso),
        T(a_stack_through_a_signal_handler_is_the_one_libgcc_finds),
        T(wild_registers_end_a_walk_without_a_crash)};
    return cmocka_run_group_tests(tests, start_recorder, NULL);
}
