/* Built once for each NAME, into libraries that differ in nothing else. */
#include "program.h"

__attribute__((visibility("default"))) void NAME(void);

OPAQUE static void nameless(void) {
    burn(150);
}

OPAQUE void NAME(void) {
    nameless();
}
