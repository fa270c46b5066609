/* Recognizes an image of GCL's. Its malloc does not work yet, so nothing here may allocate. */
#include <string.h>

#include "adapter.h"
#include "code.h"
#include "collections.h"
#include "control.h"
#include "definitions.h"
#include "functions.h"
#include "kit/warnings.h"
#include "objects.h"
#include "walk.h"

/* GCL's variables, among which is its table, take under 5 MB and come before its heap. */
enum { LONGEST_SEARCH = 16 << 20, VERSION_PARTS = 3 };

static bool is_attached;

static void notice_version(const SeamMemory *memory, uintptr_t object, const GclSymbol *symbol,
                           void *parts) {
    static const char *const names[VERSION_PARTS] = {"*GCL-MAJOR-VERSION*", "*GCL-MINOR-VERSION*",
                                                     "*GCL-EXTRA-VERSION*"};
    GclName name;
    if ((size_t)symbol->length != strlen(names[0]) || !gcl_read_name(memory, object, &name)) {
        return;
    }
    for (int i = 0; i < VERSION_PARTS; i++) {
        if (strcmp(name.text, names[i]) == 0) {
            ((int *)parts)[i] = gcl_small_integer(symbol->value);
        }
    }
}

/* Leaves `version` as it is if the image's objects are laid out in some other way. */
static void read_version(const SeamMemory *memory, char *version, size_t capacity) {
    int parts[VERSION_PARTS] = {-1, -1, -1};
    gcl_visit_symbols(memory, read_word(memory, gcl_image.system_package), notice_version, parts);
    if ((parts[0] | parts[1] | parts[2]) >= 0) {
        snprintf(version, capacity, "%d.%d.%d", parts[0], parts[1], parts[2]);
    }
}

static void attach(SeamWalk *walk, void *context) {
    const SeamModule *module = context;
    const uintptr_t variables = (uintptr_t)seam_module_symbol(module, "__bss_start");
    if (!gcl_image_find(walk->memory, variables, variables + LONGEST_SEARCH)) {
        return;
    }
    char version[40] = "";
    const bool has_symbols = gcl_image_read(walk->memory);
    read_version(walk->memory, version, sizeof version);
    is_attached = has_symbols && strcmp(version, GCL_ADAPTER_RELEASE) == 0 &&
                  gcl_functions_prepare() && gcl_definitions_prepare();
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .walk = is_attached ? gcl_walk : NULL,
                                             .unwind = is_attached ? gcl_unwind : NULL,
                                             .name = "GCL",
                                             .version = version,
                                             .address = variables,
                                             .language = GCL_ADAPTER_NAME});
    if (is_attached) {
        seam_code_mark(gcl_image.start, gcl_image.end, SEAM_LAYER_RUNTIME);
        gcl_collections_watch();
        gcl_control_listen(module);
    } else {
        warn_of_unknown_version("GCL", version, "GCL " GCL_ADAPTER_RELEASE);
    }
}

/* An image exports next to nothing: its allocator, and an `error` that is not libc's. */
void gcl_adapter_attach(const SeamModule *module) {
    if (seam_module_symbol(module, "valloc") && !is_attached &&
        seam_module_symbol(module, "error") && seam_module_symbol(module, "__bss_start")) {
        seam_walk_here(attach, (void *)module);
    }
}

__attribute__((destructor)) static void finish(void) {
    if (is_attached) {
        gcl_finish_naming();
        gcl_measure_heap();
    }
}
