#include "recognize.h"

#include "inspect.h"
#include "kit/modules.h"
#include "kit/string_buffer.h"
#include "language.h"

bool luajit_is_named_for_it(const char *path) {
    const char *name = path_base_name(path);
    name += strncmp(name, "lib", strlen("lib")) == 0 ? strlen("lib") : 0;
    return strncmp(name, "luajit", strlen("luajit")) == 0 &&
           !name[strlen("luajit") + strspn(name + strlen("luajit"), "0123456789.-~+betagiso")];
}

void luajit_register(Build *build, const SeamModule *module, const char *failure) {
    StringBuffer message = {0};
    if (failure) {
        buffer_add(&message, "The LuaJIT in ");
        buffer_add(&message, module->path);
        buffer_add(&message, " has native stacks only: ");
        buffer_add(&message, failure);
        seam_warn(message.letters);
        build->is_unread = !build->interpreter;
        build->is_unhooked = false;
    }
    seam_runtime_register(
        &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                           .name = "LuaJIT",
                           .version = failure ? "" : build->version,
                           .address = module->start,
                           .language = LUAJIT_ADAPTER_NAME,
                           .capabilities = failure ? 0 : SEAM_OPENS_SCRIPTS | SEAM_NEEDS_STOP});
}

/* In the program, the hook fills the context in. */
bool luajit_recognize(const SeamModule *module, void *context) {
    if (!module_address(module, "luaJIT_setmode") || module_is_local(module)) {
        return module_address(module, "luaJIT_setmode") != 0;
    }
    const char *failure = luajit_inspect_module(context, module);
    luajit_register(context, module, failure);
    if (!failure && luajit_is_named_for_it(module->path)) {
        seam_code_mark(module->start, module->end, SEAM_LAYER_RUNTIME);
    }
    return true;
}
