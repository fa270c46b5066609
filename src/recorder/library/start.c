/* What libseam does as it is loaded: defer to `seam record`, or else obey SEAM_PROFILE. */
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "library/forward.h"
#include "record/recorder.h"

/* `seam record` preloads a library that has all of ours in it. */
static bool find_preloaded(SeamModule *module) {
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        *module = (SeamModule){.size = sizeof *module, .start = (uintptr_t)map->l_ld};
        if (map->l_ld && seam_module_symbol(module, "seam_preloaded_")) {
            return true;
        }
    }
    return false;
}

static void start_from_environment(const char *value) {
    char path[PATH_MAX];
    const char *mark = strstr(value, "%p");
    if (mark) {
        snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - value), value, getpid(), mark + 2);
    }
    const bool is_report = strcmp(value, "1") == 0;
    seam_start(&(SeamOptions){.size = sizeof(SeamOptions),
                              .report_at_exit = is_report,
                              .save_at_exit = is_report ? NULL
                                              : mark    ? path
                                                        : value});
    if (!is_report && !mark) {
        unsetenv("SEAM_PROFILE"); /* or a child program would save over our file */
    }
}

/* Before the program's own constructors, which may have scopes in them. */
__attribute__((constructor(101))) static void start_library(void) {
    SeamModule preloaded;
    if (find_preloaded(&preloaded)) {
        if (library_forward) {
            library_forward(&preloaded, seam_module_symbol);
        }
        seam_on_ = true; /* the preloaded library has the real switch */
        return;
    }
    recorder_prepare();
    const char *value = secure_getenv("SEAM_PROFILE");
    if (value && value[0] && strcmp(value, "0") != 0) {
        start_from_environment(value);
    }
}
