#include "recognize.h"

#include "kit/modules.h"
#include "kit/warnings.h"

static void mark_range(const SeamModule *module, S7Range range, SeamLayer layer) {
    if (module->start <= range.start && range.start < range.end && range.end <= module->end) {
        seam_code_mark(range.start, range.end, layer);
    }
}

static void mark_layers(const SeamModule *module, const S7Layout *layout) {
    mark_range(module, layout->code.hot, SEAM_LAYER_RUNTIME);
    mark_range(module, layout->code.cold, SEAM_LAYER_RUNTIME);
    mark_range(module, (S7Range){layout->code.eval, layout->code.eval + 1}, SEAM_LAYER_SCRIPT);
    mark_range(module, (S7Range){layout->code.gc, layout->code.gc + 1}, SEAM_LAYER_GC);
}

bool s7_outside_recognize(const SeamModule *module, void *context) {
    const uintptr_t published =
        module_is_local(module) ? 0 : module_address(module, S7_LAYOUT_SECTION);
    S7Layout layout = {0};
    if (!published || !module->memory->read(module->memory, published, &layout,
                                            offsetof(S7Layout, schemes_made))) {
        return false;
    }
    layout.version[sizeof layout.version - 1] = '\0';
    const char *problem = layout.format == S7_LAYOUT_FORMAT
                              ? NULL
                              : "its host has the adapter of another release of Seam. "
                                "Use that release, or build the host again with this one.";
    const SeamRuntimeInfo info = {
        .name = "s7", .version = layout.version, .address = module->start};
    if (!register_or_refuse(info, problem) || !READ(module->memory, published, &layout)) {
        return false;
    }
    mark_layers(module, &layout);
    seam_warn("From outside, s7's lambdas count as the function that made them, and the small "
              "functions that s7 inlines count as their callers.");
    *(S7Host *)context = (S7Host){published, layout};
    return true;
}
