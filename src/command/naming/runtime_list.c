#include "naming/runtime_list.h"

/* A shell that has only started the program is not the runtime that matters. */
static int compare_runtimes(const void *left, const void *right, void *context) {
    (void)context;
    const WireRuntime *a = &((const RawRuntime *)left)->wire;
    const WireRuntime *b = &((const RawRuntime *)right)->wire;
    const int order = COMPARE(wire_capabilities(a) & SEAM_RUNS_COMMANDS,
                              wire_capabilities(b) & SEAM_RUNS_COMMANDS);
    return order ? order : COMPARE(a->id, b->id);
}

void runtime_list_add(Naming *naming, RawRuntimes *runtimes) {
    Profile *profile = naming->builder->profile;
    Interner rows = {0};
    ARRAY_SORT(runtimes, compare_runtimes, NULL);
    ARRAY_EACH(raw, runtimes) {
        if (!raw->name || !raw->name[0]) {
            continue; /* it only adds capabilities */
        }
        const RawModule *module = capture_module(naming->capture, raw->wire.module);
        const Runtime runtime = {.name = naming_string(naming, raw->name),
                                 .version = naming_string(naming, raw->version),
                                 .path = module ? naming_string(naming, module->image->path) : 0};
        const StringId key[] = {runtime.name, runtime.path};
        const uint32_t row = interner_add(&rows, key, sizeof key) - 1;
        if (row == profile->runtimes.count) {
            ARRAY_PUSH(&profile->runtimes, runtime);
        }
        profile->runtimes.items[row] = runtime.version ? runtime : profile->runtimes.items[row];
    }
    interner_free(&rows);
}
