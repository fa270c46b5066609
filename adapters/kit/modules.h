/* Recognizing a module, and marking its code. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

#include "memory.h"

/* What follows a path's last slash. */
static inline const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

/* `digits` are as `readelf -n` prints them. */
bool module_has_build_id(const SeamModule *module, const char *digits);

/* The address of some text among the module's constants, or zero. It may have to read them all. */
uintptr_t module_find_text(const SeamModule *module, const char *text);

/* Whether it needs a library, and imports each of some functions, which NULL ends. This is quick.
 */
bool module_imports_all(const SeamModule *module, const char *library, const char *const *names);

/* The address of the pointer through which it calls an imported function, or zero. */
uintptr_t module_import_slot(const SeamModule *module, const char *name);

/* All of its addresses. */
static inline Text module_extent(const SeamModule *module) {
    return (Text){module->start, module->end - module->start};
}

/* Its machine code. This and the next two are empty if they are unknown. */
Text module_code(const SeamModule *module);

/* Its relocated constants, which include its tables of pointers. */
Text module_pointer_constants(const SeamModule *module);

/* Its variables that have initial values. */
Text module_variables(const SeamModule *module);

/* Where the function that has this address starts, by the module's unwind table; or zero. */
uintptr_t module_function_at(const SeamModule *module, uintptr_t address);

/* A module's thread-local variables. `size` is zero if it has none, or they cannot be found. */
typedef struct ThreadLocals {
    size_t module_id; /* the dynamic linker's */
    size_t size;
} ThreadLocals;

ThreadLocals module_thread_locals(const SeamModule *module);

/* Where the walked thread has them, or zero. */
uintptr_t walk_thread_locals(const SeamWalk *walk, const ThreadLocals *locals);

static inline uintptr_t module_address(const SeamModule *module, const char *name) {
    return (uintptr_t)seam_module_symbol(module, name);
}

/* Whether the adapter runs in that module's process, and so can call it and has its hooks. */
static inline bool module_is_local(const SeamModule *module) {
    return !module->memory;
}

/* Puts the one function that starts there in a layer. It does nothing for zero. */
static inline void mark_function(uintptr_t function, SeamLayer layer) {
    if (function) {
        seam_code_mark(function, function + 1, layer);
    }
}

/* The same for each of these functions that the module exports. */
#define MARK_EXPORTS(module, layer, ...) mark_exports(module, layer, STRINGS(__VA_ARGS__))
void mark_exports(const SeamModule *module, SeamLayer layer, const char *const *names);
