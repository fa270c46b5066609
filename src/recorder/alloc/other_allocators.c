/* Says so where allocations go past the wrappers: the profile would look whole without them. */
#include "alloc/other_allocators.h"

#include <link.h>
#include <seam/runtime.h>

#include "preload/preload.h"
#include "preload/real_functions.h"

static bool module_exports(const void *address, const char *name) {
    const SeamModule module = {.size = sizeof module, .path = "", .start = (uintptr_t)address};
    return seam_module_symbol(&module, name) != NULL;
}

bool program_has_own_malloc(void) {
    return module_exports(_r_debug.r_map->l_ld, "malloc");
}

__attribute__((constructor)) static void warn_of_unseen(void) {
    static const char operator_new[] = "_Znwm";
    if (!preload_start()) {
        return;
    }
    if (program_has_own_malloc()) {
        seam_warn("A program has a malloc of its own, whose blocks are not counted.");
    } else if (module_exports(next_function("malloc"), operator_new)) {
        seam_warn(
            "A library replaces C++'s new along with malloc, so any use of new is not counted.");
    }
}
