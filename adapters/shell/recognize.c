#include "recognize.h"

#include "kit/modules.h"
#include "language.h"

bool shell_recognize(const SeamModule *module, void *context) {
    static const char *const others[] = {SHELLS_WITHOUT_FRAMES, "bash", "zsh"};
    Shells *shells = context;
    /* In the program, the hook has this. */
    char *const *invocation =
        module_is_local(module) ? NULL : seam_module_symbol(module, "program_invocation_name");
    if (invocation) {
        shells->zsh.invocation = invocation;
    }
    if (shell_bash_recognize(&shells->bash, module) || shell_zsh_recognize(&shells->zsh, module)) {
        return shells->bash.start || shells->zsh.start;
    }
    for (size_t i = 0; i < COUNT(others); i++) {
        if (strcmp(path_base_name(module->path), others[i]) == 0) {
            shell_register(module, others[i], NULL, false);
        }
    }
    return false;
}

void shell_walk(SeamWalk *walk, void *context) {
    Shells *shells = context;
    if (shells->bash.start) {
        shell_bash_walk(&shells->bash, walk);
    } else {
        shell_zsh_walk(&shells->zsh, walk);
    }
}
