#include "recognize.h"

#include "kit/modules.h"
#include "kit/string_buffer.h"
#include "kit/warnings.h"
#include "language.h"
#include "objects.h"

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
static void read_version(const Vm *vm, StringBuffer *version) {
    int parts[VERSION_PARTS] = {-1, -1, -1};
    gcl_visit_symbols(vm, read_word(vm->memory, vm->process->image.system_package), notice_version,
                      parts);
    for (int i = 0; (parts[0] | parts[1] | parts[2]) >= 0 && i < VERSION_PARTS; i++) {
        buffer_add(version, i > 0 ? "." : "");
        buffer_add_integer(version, parts[i]);
    }
}

bool gcl_open_image(const Vm *vm, const SeamModule *module) {
    const uintptr_t variables = module_variables(module).start;
    if (!gcl_image_find(vm, variables, variables + LONGEST_SEARCH)) {
        return false;
    }
    StringBuffer version = {0};
    const bool has_symbols = gcl_image_read(vm);
    read_version(vm, &version);
    const bool is_known = has_symbols && strcmp(version.letters, GCL_RELEASE) == 0;
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .name = "GCL",
                                             .version = version.letters,
                                             .address = variables,
                                             .language = GCL_ADAPTER_NAME,
                                             .capabilities = is_known ? SEAM_NEEDS_STOP : 0});
    if (is_known) {
        seam_code_mark(vm->process->image.start, vm->process->image.end, SEAM_LAYER_RUNTIME);
    } else {
        warn_of_unknown_version("GCL", version.letters, "GCL " GCL_RELEASE);
    }
    return is_known;
}

/*
 * An image exports next to nothing: its allocator, and an `error` that is not libc's. In the
 * program, the hook makes sure, and fills the context in.
 */
bool gcl_recognize(const SeamModule *module, void *context) {
    GclProcess *process = context;
    const bool may_be_image = module_address(module, "valloc") && module_address(module, "error") &&
                              !module_address(module, "__libc_start_main");
    if (!may_be_image || module_is_local(module)) {
        return may_be_image;
    }
    process->is_unhooked = true;
    const bool is_open = gcl_open_image(&(Vm){module->memory, process}, module);
    process->is_ready = is_open;
    return is_open;
}
