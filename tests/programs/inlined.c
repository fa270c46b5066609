/* The tests build this in many ways, and find its lines by their comments. */
#include "program.h"

__attribute__((always_inline)) static inline void inner(void) { /* inner starts */
    burn(200);                                                  /* inner calls */
}

OPAQUE static void outer(void) { /* outer starts */
    inner();                     /* outer calls */
}

int main(void) {
    outer();
    return (int)(sink & 0);
}
