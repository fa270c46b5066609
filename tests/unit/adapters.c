/* What adapters share. */
#include "kit/memory.h"
#include "kit/modules.h"
#include "unit.h"

TEST(a_module_is_known_by_its_whole_build_id) {
    extern const char first[] __asm__("__executable_start");
    const SeamModule module = {.size = sizeof module, .start = (uintptr_t)first};
    assert_true(module_has_build_id(&module, "0123456789abcdef"));
    assert_false(module_has_build_id(&module, "0123456789abcdee"));
    assert_false(module_has_build_id(&module, "01234567"));
    assert_false(module_has_build_id(&module, ""));
}

TEST(a_string_is_cut_to_fit_wherever_it_starts) {
    static _Alignas(16) const char text[48] = "abcdefghijklmnopqrstuvwxyz0123456789";
    for (size_t start = 0; start < 20; start++) {
        for (size_t capacity = 1; capacity <= sizeof text; capacity++) {
            char copy[sizeof text + 1];
            memset(copy, '!', sizeof copy);
            read_string(&own_memory, (uintptr_t)text + start, copy, capacity);
            assert_int_equal(strlen(copy), strnlen(text + start, capacity - 1));
            assert_memory_equal(copy, text + start, strlen(copy));
            assert_int_equal(copy[capacity], '!');
        }
    }
}

TEST(a_string_that_cannot_be_read_is_empty) {
    char copy[] = "stale";
    read_string(&own_memory, 0, copy, sizeof copy);
    assert_string_equal(copy, "");
}

RUN_TESTS(cmocka_unit_test(a_module_is_known_by_its_whole_build_id),
          cmocka_unit_test(a_string_is_cut_to_fit_wherever_it_starts),
          cmocka_unit_test(a_string_that_cannot_be_read_is_empty))
