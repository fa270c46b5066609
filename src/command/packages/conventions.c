#include "packages/conventions.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/memory.h"

const SeamConventions *conventions_next(Adapters *adapters) {
    const SeamConventions *found = NULL;
    for (; !found && **adapters; ++*adapters) {
        found = (**adapters)->conventions;
    }
    return found;
}

char *function_whole_name(const Profile *profile, const Function *function) {
    return memory_format("%s%s%s", profile_string(profile, function->prefix),
                         profile_string(profile, function->separator),
                         profile_string(profile, function->name));
}

/* In UTF-8, fnmatch converts both strings. Most texts lack even a glob's first plain part. */
static bool may_fit(const char *glob, const char *text) {
    const char *part = glob + strspn(glob, "*");
    const size_t size = strcspn(part, "*?[\\");
    return part == glob ? strncmp(text, part, size) == 0
                        : memmem(text, strlen(text), part, size) != NULL;
}

static bool fits(const char *glob, const char *text) {
    return !glob || (may_fit(glob, text) && fnmatch(glob, text, 0) == 0);
}

unsigned conventions_plumbing(Adapters adapters, const Profile *profile, const Function *function) {
    const char *file = profile_string(profile, function->file);
    OWNED_STRING name = function_whole_name(profile, function);
    CONVENTIONS_EACH(conventions, adapters) {
        for (const SeamPlumbing *row = conventions->plumbing; row && row->flags; row++) {
            if (fits(row->name, name) && fits(row->file, file)) {
                return row->flags;
            }
        }
    }
    return 0;
}

bool conventions_is_launcher(Adapters adapters, const char *module_path) {
    CONVENTIONS_EACH(conventions, adapters) {
        for (const char *const *glob = conventions->launchers; glob && *glob; glob++) {
            if (fits(*glob, path_base(module_path))) {
                return true;
            }
        }
    }
    return false;
}

bool conventions_is_index_file(Adapters adapters, const char *file_name) {
    CONVENTIONS_EACH(conventions, adapters) {
        for (const char *const *name = conventions->index_files; name && *name; name++) {
            if (strcmp(*name, file_name) == 0) {
                return true;
            }
        }
    }
    return false;
}
