/* What the adapters' conventions say about a path or a function. */
#pragma once

#include <seam/adapter.h>

#include "model/profile.h"

/* NULL ends the list, and may also stand for it. */
typedef const SeamAdapter *const *Adapters;

/* The first conventions from `*adapters` on, which it moves past them, or NULL at the end. */
const SeamConventions *conventions_next(Adapters *adapters);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define CONVENTIONS_EACH(conventions, adapters)                                          \
    for (Adapters unseen_adapters = (adapters); unseen_adapters; unseen_adapters = NULL) \
        for (const SeamConventions *conventions;                                         \
             (conventions = conventions_next(&unseen_adapters));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* With its prefix. The caller frees it. */
char *function_whole_name(const Profile *profile, const Function *function);

/* The SEAM_PLUMBING flags of a function. */
unsigned conventions_plumbing(Adapters adapters, const Profile *profile, const Function *function);

/* Whether a program or library holds only a runtime. */
bool conventions_is_launcher(Adapters adapters, const char *module_path);

/* Whether a file of this name makes its folder a package, as an __init__ or an index does. */
bool conventions_is_index_file(Adapters adapters, const char *file_name);
