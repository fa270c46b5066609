#include "arch/code.h"

/* The top byte tells the group: Arm Architecture Reference Manual, C4.1. */
size_t arch_local_instruction(const uint8_t *function, size_t size, size_t offset) {
    enum { LENGTH = 4 };
    if (size - offset < LENGTH) {
        return 0;
    }
    const unsigned top = function[offset + LENGTH - 1];
    const int is_branch = (top & 0x1c) == 0x14;
    const int is_load_or_store = (top & 0x0a) == 0x08;
    const int is_relative_address = (top & 0x1f) == 0x10;
    return is_branch || is_load_or_store || is_relative_address ? 0 : LENGTH;
}
