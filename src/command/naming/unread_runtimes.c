#include "naming/unread_runtimes.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/memory.h"

static bool is_of_runtime(const Profile *profile, const Module *module,
                          const SeamUnreadRuntime *runtime) {
    ARRAY_EACH(known, &profile->runtimes) {
        if (known->path == module->path) {
            return false; /* it reports its frames itself */
        }
    }
    for (const char *const *glob = runtime->modules; *glob; glob++) {
        if (fnmatch(*glob, path_base(profile_string(profile, module->path)), 0) == 0) {
            return true;
        }
    }
    return false;
}

enum { SMALLEST_PART = 20 }; /* of the CPU time, that is worth a word */

static const Function *leaf_function(const Profile *profile, StackId stack) {
    return &profile->functions.items[profile_leaf(profile, stack)->function];
}

static bool is_much_under(const Profile *profile, const bool *modules) {
    bool *is_under = memory_allocate(profile->stacks.count, sizeof *is_under);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        is_under[id] = is_under[profile->stacks.items[id].parent] ||
                       modules[leaf_function(profile, id)->module];
    }
    int64_t part = 0;
    int64_t whole = 0;
    ARRAY_EACH(entry, &profile_dataset(profile, "cpu")->entries) {
        part += is_under[entry->stack] ? entry->value : 0;
        whole += entry->value;
    }
    free(is_under);
    return part > whole / SMALLEST_PART;
}

/* Even a runtime that writes a map leaves some stubs out of it. */
static bool is_much_unnamed(const Profile *profile) {
    int64_t named = 0;
    int64_t unnamed = 0;
    int64_t whole = 0;
    ARRAY_EACH(entry, &profile_dataset(profile, "cpu")->entries) {
        const Function *function = leaf_function(profile, entry->stack);
        const bool is_unnamed =
            strcmp(profile_string(profile, function->name), "(generated code)") == 0;
        unnamed += is_unnamed ? entry->value : 0;
        named += !is_unnamed && function->layer == SEAM_LAYER_JIT ? entry->value : 0;
        whole += entry->value;
    }
    return unnamed > named && unnamed > whole / SMALLEST_PART;
}

static bool needs_warning(const Profile *profile, const SeamUnreadRuntime *runtime) {
    bool *modules = memory_allocate(profile->modules.count, sizeof *modules);
    bool has_any = false;
    for (ModuleId id = 1; id < profile->modules.count; id++) {
        has_any |= modules[id] = is_of_runtime(profile, &profile->modules.items[id], runtime);
    }
    const bool is_needed = has_any && (runtime->map_switch ? is_much_unnamed(profile)
                                                           : is_much_under(profile, modules));
    free(modules);
    return is_needed;
}

static char *describe(const SeamUnreadRuntime *runtime) {
    return runtime->map_switch ? memory_format("%s's functions have no names. Set %s, so that it "
                                               "writes them where Seam looks.",
                                               runtime->name, runtime->map_switch)
                               : memory_format("%s has native stacks only: Seam cannot read its "
                                               "own functions. For those, use %s.",
                                               runtime->name, runtime->profiler);
}

void unread_runtimes_warn(Profile *profile, Adapters adapters) {
    CONVENTIONS_EACH(conventions, profile_dataset(profile, "cpu") ? adapters : NULL) {
        for (const SeamUnreadRuntime *each = conventions->unread_runtimes; each && each->name;
             each++) {
            if (needs_warning(profile, each)) {
                OWNED_STRING warning = describe(each);
                ARRAY_PUSH(&profile->recording.warnings, profile_add_string(profile, warning));
            }
        }
    }
}
