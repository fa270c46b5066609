#include "naming/thread_names.h"

/* NULL unless the thread started in a runtime's own code, and its adapter knows that function. */
static const char *name_by_routine(Naming *naming, const WireThread *thread) {
    const RawModule *module = capture_module(naming->capture, thread->routine.module);
    const SeamLanguage *const *language =
        module ? interner_get(&naming->classifiers, &module->image, sizeof(Image *)) : NULL;
    if (!language || !*language || !(*language)->name_helper_thread) {
        return NULL;
    }
    const RawFrame routine = raw_native_frame(&thread->routine);
    const NativeSite *site = naming_native(naming, &routine);
    if (!site->is_named) {
        return NULL;
    }
    const Profile *profile = naming->builder->profile;
    const Function *function = &profile->functions.items[site->frames.items[0].function];
    return (*language)->name_helper_thread(profile_string(profile, function->name));
}

ProfileThread thread_names_describe(Naming *naming, const RawThread *thread) {
    const StringId kernel_name = naming_string(naming, thread->wire.name);
    const bool is_named = thread->name && thread->name[0];
    const StringId name =
        naming_string(naming, is_named ? thread->name : name_by_routine(naming, &thread->wire));
    return (ProfileThread){.pid = thread->wire.pid,
                           .tid = thread->wire.tid,
                           .name = name ? name : kernel_name,
                           .kernel_name = name && name != kernel_name ? kernel_name : 0};
}
