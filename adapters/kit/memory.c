#include "memory.h"

void read_string(const SeamMemory *memory, uintptr_t address, char *to, size_t capacity) {
    enum { PIECE = 16 }; /* an aligned piece never runs over into another page */
    to[0] = '\0';
    for (size_t length = 0; length + 1 < capacity;) {
        const size_t aligned = PIECE - (address + length) % PIECE;
        const size_t size = length + aligned < capacity ? aligned : capacity - 1 - length;
        if (!memory->read(memory, address + length, to + length, size)) {
            to[0] = '\0';
            return;
        }
        to[length + size] = '\0';
        if (strlen(to + length) < size) {
            return;
        }
        length += size;
    }
}
