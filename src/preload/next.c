#include "preload/next.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>

const NextFunctions *next(void) {
    static NextFunctions functions;
    static atomic_bool is_ready;
    if (!is_ready) {
#define LOOK_UP(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name);
        NEXT_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
        is_ready = true;
    }
    return &functions;
}
