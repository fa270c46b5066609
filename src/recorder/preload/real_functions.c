#include "preload/real_functions.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdatomic.h>
#include <stdbool.h>

static const void *module_of(void *function) {
    struct dl_find_object found;
    return _dl_find_object(function, &found) == 0 ? found.dlfo_link_map : NULL;
}

static void *find_foreign(const char *name) {
    void *function = dlsym(RTLD_NEXT, name);
    return module_of(function) == module_of((void *)gnu_get_libc_version) ? NULL : function;
}

const NextFunctions *next(void) {
    static NextFunctions functions;
    static atomic_bool is_ready;
    if (!is_ready) {
#define LOOK_UP(name) functions.name = (__typeof__(functions.name))dlsym(RTLD_NEXT, #name);
        NEXT_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
#define LOOK_UP(name) functions.foreign.name = (__typeof__(name) *)find_foreign(#name);
        REPLACED_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
        is_ready = true;
    }
    return &functions;
}
