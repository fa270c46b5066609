/* Recognizing a module, and marking its code. */
#pragma once

#include <seam/runtime.h>
#include <string.h>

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
