#include "preload/real_functions.h"

#include <gnu/libc-version.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>

#include "record/exports.h"
#include "record/link_maps.h"

bool has_glibc(const char *version) {
    return strverscmp(gnu_get_libc_version(), version) >= 0;
}

static const struct link_map *own_map(void) {
    const struct link_map *map = _r_debug.r_map;
    while (map && map->l_ld != _DYNAMIC) {
        map = map->l_next;
    }
    return map;
}

void *next_function(const char *name) {
    typedef void *Resolver(unsigned long capabilities);
    for (const struct link_map *map = own_map(); map && map->l_next;) {
        map = map->l_next;
        const ElfW(Sym) *symbol = exports_find(map, name);
        if (symbol) {
            void *function = (void *)(map->l_addr + symbol->st_value);
            return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC
                       ? ((Resolver *)function)(getauxval(AT_HWCAP))
                       : function;
        }
    }
    return NULL;
}

static const void *module_of(void *function) {
    LoadedModule found;
    return link_maps_find(NULL, (uintptr_t)function, &found) ? found.map : NULL;
}

/* Before glibc 2.34, libpthread is apart from libc, and has copies of some of its functions. */
static void *find_foreign(const char *name) {
    void *function = next_function(name);
    const void *module = module_of(function);
    return module == module_of((void *)gnu_get_libc_version) ||
                   module == module_of((void *)pthread_getconcurrency)
               ? NULL
               : function;
}

const NextFunctions *next(void) {
    static NextFunctions functions;
    static atomic_bool is_ready;
    if (!is_ready) {
#define LOOK_UP(name) functions.name = (__typeof__(functions.name))next_function(#name);
        NEXT_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
#define LOOK_UP(name) functions.foreign.name = (__typeof__(name) *)find_foreign(#name);
        REPLACED_FUNCTIONS(LOOK_UP)
#undef LOOK_UP
        is_ready = true;
    }
    return &functions;
}
