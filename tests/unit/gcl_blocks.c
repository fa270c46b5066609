/* GCL's stack of blocks, as a walker finds it while GCL starts and moves its stacks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "../../adapters/gcl/interpreted.h"

static bool read_nothing(const SeamMemory *memory, uintptr_t address, void *to, size_t size) {
    (void)memory, (void)address, (void)to, (void)size;
    return false;
}

static void a_stack_that_cannot_be_read_has_no_blocks(void **state) {
    static GclProcess process;
    const Vm vm = {&(SeamMemory){.read = read_nothing}, &process};
    (void)state;
    GclBlocks blocks = gcl_blocks_open(&vm, 0);
    assert_int_equal(
        gcl_blocks_name(&blocks, &(SeamNativeFrame){.function = process.image.funcall}), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_stack_that_cannot_be_read_has_no_blocks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
