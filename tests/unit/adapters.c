/* What adapters share. */
#include "kit/memory.h"
#include "kit/modules.h"
#include "kit/program/symbol_table.h"
#include "kit/string_buffer.h"
#include "kit/x86.h"
#include "unit.h"

extern const char first[] __asm__("__executable_start");

TEST(a_module_is_known_by_its_whole_build_id) {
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

TEST(only_a_whole_word_is_in_a_list) {
    assert_true(has_word(" USE_ITHREADS  MULTIPLICITY", "USE_ITHREADS"));
    assert_true(has_word(" USE_ITHREADS  MULTIPLICITY", "MULTIPLICITY"));
    assert_false(has_word("pdo_mysql.so pdo.so", "mysql.so"));
    assert_false(has_word("pdo_mysql.so pdo.so", "pdo"));
}

/* The bytes in the next two tests are what GNU as makes of the instructions beside them. */
TEST(a_getter_gives_its_variable_and_any_other_function_gives_none) {
    /* endbr64; push rbp; mov rbp, rsp; mov rax, [rip - 16]; pop rbp; ret */
    static const char value[32] =
        "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\x48\x8b\x05\xf0\xff\xff\xff\x5d\xc3";
    static const char address[32] = "\xb8\x78\x56\x34\x12\xc3"; /* mov eax, 0x12345678; ret */
    /* mov rax, [rip - 16]; inc rax; ret */
    static const char other[32] = "\x48\x8b\x05\xf0\xff\xff\xff\x48\xff\xc0\xc3";
    const SeamMemory *memory = &own_memory;
    assert_int_equal(x86_getters_variable(memory, (uintptr_t)value, X86_RETURNS_VALUE),
                     (uintptr_t)value + 15 - 16);
    assert_int_equal(x86_getters_variable(memory, (uintptr_t)address, X86_RETURNS_ADDRESS),
                     0x12345678);
    assert_int_equal(x86_getters_variable(memory, (uintptr_t)value, X86_RETURNS_ADDRESS), 0);
    assert_int_equal(x86_getters_variable(memory, (uintptr_t)other, X86_RETURNS_VALUE), 0);
}

TEST(a_prologue_tells_where_the_caller_and_its_registers_are) {
    enum { RBX = 0, RBP = 1, R15 = 5 };
    /* push r15; push rbx; sub rsp, 24 */
    static const char code[32] = "\x41\x57\x53\x48\x83\xec\x18";
    const uintptr_t stack[6] = {[5] = 0x401000};
    const X86Frame frame = x86_read_prologue(&own_memory, (uintptr_t)code);
    assert_int_equal(frame.size, sizeof stack);
    const SeamCaller caller = x86_caller_of(&own_memory, &frame, (uintptr_t)stack + frame.size);
    assert_int_equal(caller.return_address, 0x401000);
    assert_int_equal(caller.saved_at[R15], &stack[4]);
    assert_int_equal(caller.saved_at[RBX], &stack[3]);
    assert_int_equal(caller.saved_at[RBP], 0);
    assert_int_equal(x86_read_prologue(&own_memory, (uintptr_t)code + 4).size, 0);
}

static uint64_t unexported_counter;

TEST(a_static_variable_is_found_unless_the_file_is_unreadable) {
    SeamModule module = {
        .size = sizeof module, .path = "/proc/self/exe", .start = (uintptr_t)first};
    SymbolTable table = symbol_table_open(&module, "_start", "_IO_stdin_used");
    assert_int_equal(symbol_table_find(&table, "unexported_counter", 8), &unexported_counter);
    assert_int_equal(symbol_table_find(&table, "unexported_counter", 9), 0);
    symbol_table_close(&table);
    module.path = "/dev/null";
    table = symbol_table_open(&module, "_start", "_IO_stdin_used");
    assert_int_equal(symbol_table_find(&table, "unexported_counter", 8), 0);
    symbol_table_close(&table);
}

RUN_TESTS(cmocka_unit_test(a_module_is_known_by_its_whole_build_id),
          cmocka_unit_test(a_string_is_cut_to_fit_wherever_it_starts),
          cmocka_unit_test(a_string_that_cannot_be_read_is_empty),
          cmocka_unit_test(only_a_whole_word_is_in_a_list),
          cmocka_unit_test(a_getter_gives_its_variable_and_any_other_function_gives_none),
          cmocka_unit_test(a_prologue_tells_where_the_caller_and_its_registers_are),
          cmocka_unit_test(a_static_variable_is_found_unless_the_file_is_unreadable))
