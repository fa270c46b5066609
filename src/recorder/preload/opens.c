#include "preload/opens.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

#include "record/runtimes.h"
#include "record/script_loads.h"

static int watched_open(const char *path, int flags, ...) {
    const bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    const int fd = open(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
    va_end(rest);
    if (fd >= 0 && (flags & (O_ACCMODE | O_DIRECTORY | O_PATH)) == O_RDONLY) {
        loads_add(path);
    }
    return fd;
}

static FILE *watched_fopen(const char *path, const char *mode) {
    FILE *stream = fopen(path, mode);
    if (stream && mode[0] == 'r') {
        loads_add(path);
    }
    return stream;
}

void opens_watch(const SeamModule *module) {
    const uintptr_t runtime = runtimes_script_opener();
    void *unused = NULL;
    if (runtime >= module->start && runtime < module->end) {
        /* On a 64-bit system each pair is one function. */
        seam_module_redirect(module, "open", (void *)watched_open, &unused);
        seam_module_redirect(module, "open64", (void *)watched_open, &unused);
        seam_module_redirect(module, "fopen", (void *)watched_fopen, &unused);
        seam_module_redirect(module, "fopen64", (void *)watched_fopen, &unused);
    }
}
