#include "recognize.h"

#include "kit/modules.h"
#include "unwind.h"

/* A file without any section headers can only be searched. */
static bool is_go_file(const SeamModule *module) {
    return module_address(module, GO_DATA_SECTION) ||
           (!module_address(module, ".text") && go_table_find(module, &(GoTable){0}));
}

/* In a process that has the recorder, Go code is a library that was built with c-shared. */
bool go_recognize(const SeamModule *module, void *context) {
    const bool is_go =
        module_is_local(module) ? module_address(module, GO_CGO_EXPORT) != 0 : is_go_file(module);
    return is_go && go_modules_add(context, module);
}
