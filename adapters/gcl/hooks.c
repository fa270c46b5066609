/* Finds its way in an image. GCL's malloc does not work yet, so nothing here may allocate. */
#include "hooks.h"

#include <stdio.h>

#include "collections.h"
#include "control.h"
#include "hooked.h"
#include "kit/modules.h"
#include "kit/warnings.h"
#include "language.h"
#include "objects.h"
#include "recognize.h"

/* GCL's variables, among which is its table, take under 5 MB and come before its heap. */
enum { LONGEST_SEARCH = 16 << 20, VERSION_PARTS = 3 };

static void notice_version(const Vm *vm, uintptr_t object, const GclSymbol *symbol, void *parts) {
    static const char *const names[VERSION_PARTS] = {"*GCL-MAJOR-VERSION*", "*GCL-MINOR-VERSION*",
                                                     "*GCL-EXTRA-VERSION*"};
    GclName name;
    if ((size_t)symbol->length != strlen(names[0]) || !gcl_read_name(vm, object, &name)) {
        return;
    }
    for (int i = 0; i < VERSION_PARTS; i++) {
        if (strcmp(name.text, names[i]) == 0) {
            ((int *)parts)[i] = gcl_small_integer(symbol->value);
        }
    }
}

/* Leaves `version` as it is if the image's objects are laid out in some other way. */
static void read_version(const Vm *vm, char *version, size_t capacity) {
    int parts[VERSION_PARTS] = {-1, -1, -1};
    gcl_visit_symbols(vm, read_word(vm->memory, vm->process->image.system_package), notice_version,
                      parts);
    if ((parts[0] | parts[1] | parts[2]) >= 0) {
        snprintf(version, capacity, "%d.%d.%d", parts[0], parts[1], parts[2]);
    }
}

static void attach(SeamWalk *walk, void *context) {
    const SeamModule *module = context;
    const Vm *vm = &(Vm){walk->memory, gcl_hooked};
    const uintptr_t variables = module_address(module, "__bss_start");
    if (!gcl_image_find(vm, variables, variables + LONGEST_SEARCH)) {
        return;
    }
    char version[40] = "";
    const bool has_symbols = gcl_image_read(vm);
    read_version(vm, version, sizeof version);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "GCL",
                                             .version = version,
                                             .address = variables,
                                             .language = GCL_ADAPTER_NAME});
    if (!has_symbols || strcmp(version, GCL_RELEASE) != 0) {
        warn_of_unknown_version("GCL", version, "GCL " GCL_RELEASE);
        return;
    }
    seam_code_mark(vm->process->image.start, vm->process->image.end, SEAM_LAYER_RUNTIME);
    gcl_collections_watch();
    gcl_control_listen(module);
    gcl_hooked->is_ready = true;
}

void gcl_hook(const SeamModule *module, void *context) {
    if (gcl_recognize(module, context) && !((GclProcess *)context)->is_ready) {
        gcl_hooked = context;
        seam_walk_here(attach, (void *)module);
    }
}

__attribute__((destructor)) static void finish(void) {
    if (gcl_hooked && gcl_hooked->is_ready) {
        gcl_finish_naming();
        gcl_measure_heap();
    }
}
