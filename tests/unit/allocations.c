#include <math.h>

#include "record/allocation_interval.h"
#include "record/sampled_blocks.h"
#include "unit.h"

static uint64_t random_word(uint64_t *seed) {
    const uint64_t high = random_below(seed, UINT32_MAX);
    return high << 32 | random_below(seed, UINT32_MAX);
}

TEST(a_draw_is_the_interval_times_the_logarithm_of_its_random_number) {
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        const uint64_t interval = UINT64_C(1) << (10 + random_below(&seed, 31));
        const uint64_t random = random_word(&seed) >> random_below(&seed, 30);
        const double exact = -log(ldexp((double)(random | 1), -64)) * (double)interval;
        assert_true(fabs((double)allocation_interval_draw(interval, random) - exact) <=
                    1 + (double)interval / 1e6);
    }
    assert_true(allocation_interval_draw(1024, UINT64_MAX) >= 1);
    assert_in_range(allocation_interval_draw(1024, 0), 45000, 46000);
}

static const void *address_of(uint32_t index) {
    return (const void *)((uintptr_t)index * 4099 * 4096 + 16);
}

TEST(each_block_comes_back_once_with_its_own_id) {
    enum { COUNT = 100000 };
    for (uint32_t id = 1; id <= COUNT; id++) {
        assert_true(blocks_add(address_of(id), id));
    }
    assert_int_equal(blocks_remove(NULL), 0);
    assert_int_equal(blocks_remove(address_of(COUNT + 1)), 0);
    for (uint32_t id = 1; id <= COUNT; id++) {
        assert_true(blocks_may_hold(address_of(id)));
        assert_int_equal(blocks_remove(address_of(id)), id);
        assert_int_equal(blocks_remove(address_of(id)), 0);
    }
    assert_int_equal(blocks_count(), 0);
    assert_false(blocks_may_hold(address_of(1)));
}

RUN_TESTS(T(a_draw_is_the_interval_times_the_logarithm_of_its_random_number),
          T(each_block_comes_back_once_with_its_own_id))
