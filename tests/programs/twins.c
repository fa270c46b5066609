/* Functions with the same code, of which only `checksum` runs, and a function that has aliases. */
#include "program.h"

#ifndef LINKAGE
#define LINKAGE
#endif

#define TWIN(name)                                      \
    __attribute__((noinline)) LINKAGE void name(void) { \
        burn(100);                                      \
    }

TWIN(encrypt)
TWIN(checksum)
TWIN(unpack)

#ifdef __cplusplus
extern "C" {
#endif

OPAQUE void copy(void) {
    burn(101);
}

void copy64(void) __attribute__((weak, alias("copy")));
void inner_copy(void) __asm__("__library_copy") __attribute__((alias("copy")));

#ifdef __cplusplus
}
#endif

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) {
        encrypt();
        unpack();
    }
    checksum();
    copy();
    return 0;
}
