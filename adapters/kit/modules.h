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
