/* Reads x86-64 instructions, a line of hexadecimal each, and prints their lengths, or zero. */
#include <stdio.h>
#include <stdlib.h>

#include "arch/x86_64/instructions.h"

int main(void) {
    char line[128];
    while (fgets(line, sizeof line, stdin)) {
        uint8_t bytes[X86_BUFFER_SIZE] = {0};
        char *next = line;
        for (size_t i = 0; i < X86_LONGEST; i++) {
            bytes[i] = (uint8_t)strtoul(next, &next, 16);
        }
        X86Instruction instruction;
        printf("%u\n", x86_decode(bytes, &instruction) ? instruction.length : 0);
    }
    return 0;
}
