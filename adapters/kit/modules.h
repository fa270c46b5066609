/* Knowing a module that exports nothing. */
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
