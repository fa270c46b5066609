/* For hooks, which run only in the profiled program. */
#pragma once

#include <link.h>
#include <seam/adapter.h>
#include <string.h>

/* Initial-exec, because the other TLS models may call malloc on first use. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* The module that has an address, as far as seam_module_symbol needs it. */
static inline SeamModule module_at(const void *address) {
    return (SeamModule){.size = sizeof(SeamModule), .path = "", .start = (uintptr_t)address};
}

/* Sets a pointer to a function, of any type, to the module's function of that name. */
static inline bool module_look_up(const SeamModule *module, void *function, const char *name) {
    const void *address = seam_module_symbol(module, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static inline SeamModule program_module(void) {
    return module_at(_r_debug.r_map->l_ld);
}
