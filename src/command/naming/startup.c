#include "naming/startup.h"

#include "base/file.h"
#include "base/memory.h"
#include "packages/conventions.h"

static const char *module_path(const Profile *profile, const Function *function) {
    return profile_string(profile, profile->modules.items[function->module].path);
}

static bool is_libc_start(const Profile *profile, const Function *function) {
    static const char *const names[] = {"_start",
                                        "__libc_start_main",
                                        "__libc_start_main_impl",
                                        "__libc_start_call_main",
                                        "start_thread",
                                        "thread_start",
                                        "clone",
                                        "clone3",
                                        "__clone",
                                        "__clone3",
                                        "__GI___clone",
                                        "__GI___clone3"};
    const char *name = profile_string(profile, function->name);
    for (size_t i = 0; i < COUNT_OF(names) && function->module; i++) {
        if (strcmp(name, names[i]) == 0) {
            return true;
        }
    }
    /* Without its debug information, libc has no names for most of them. */
    return function->address && strcmp(path_base(module_path(profile, function)), "libc.so.6") == 0;
}

static bool is_of_runtime(const Naming *naming, const Location *frame, const Function *function) {
    const bool is_stub = frame->code && !function->file;
    return function->layer == SEAM_LAYER_RUNTIME || is_stub ||
           (function->module &&
            conventions_is_launcher(naming->adapters,
                                    module_path(naming->builder->profile, function)));
}

static StackId hide(Naming *naming, StackId base, StackId stack) {
    const Profile *profile = naming->builder->profile;
    ARRAY(Location) frames = {0};
    for (; stack != base; stack = profile->stacks.items[stack].parent) {
        ARRAY_PUSH(&frames, *profile_leaf(profile, stack));
    }
    for (; frames.count > 0; frames.count--) {
        ARRAY_LAST(&frames)->is_internal = FOLD_STARTUP;
        stack = builder_push(naming->builder, stack, ARRAY_LAST(&frames));
    }
    ARRAY_FREE(&frames);
    return stack;
}

StackId startup_advance(Naming *naming, Startup *startup, StackId stack, const Location *next) {
    if (startup->stage == STARTUP_OVER || next->is_internal) {
        return stack;
    }
    const Profile *profile = naming->builder->profile;
    const Function *function = &profile->functions.items[next->function];
    const bool is_script = function->layer == SEAM_LAYER_SCRIPT ||
                           (function->layer == SEAM_LAYER_JIT && function->file);
    /* The root may be a stripped program's _start, which only its callee can show. */
    const bool may_be_start = stack == startup->base && function->address;
    if (startup->stage == STARTUP_IN_LIBC && (may_be_start || is_libc_start(profile, function))) {
        return stack;
    }
    const bool follows_libc =
        startup->stage == STARTUP_IN_LIBC && stack != startup->base &&
        (profile_leaf(profile, stack)->is_internal ||
         is_libc_start(profile, &profile->functions.items[profile_leaf(profile, stack)->function]));
    startup->stage =
        !is_script && is_of_runtime(naming, next, function) ? STARTUP_IN_RUNTIME : STARTUP_OVER;
    return is_script || follows_libc ? hide(naming, startup->base, stack) : stack;
}
