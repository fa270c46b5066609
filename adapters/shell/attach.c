#include <string.h>

#include "shell.h"

void shell_register(const SeamModule *module, const char *name, const char *version,
                    SeamWalker *walk, ShellProcess *process, const void *state) {
    seam_code_mark(module->start, module->end, SEAM_LAYER_SCRIPT);
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo),
                                             .walk = walk,
                                             .context = process,
                                             .name = name,
                                             .version = version,
                                             .address = module->start,
                                             .is_shell = true,
                                             .remote = name,
                                             .remote_state = state,
                                             .opens_scripts = walk != NULL});
}

void shell_recognize(const SeamModule *module, ShellProcess *process) {
    static const char *const others[] = {SHELLS_WITHOUT_FRAMES, "bash", "zsh"};
    if (bash_recognize(module, process) || zsh_recognize(module, process)) {
        return;
    }
    for (size_t i = 0; i < COUNT(others); i++) {
        if (strcmp(path_base_name(module->path), others[i]) == 0) {
            shell_register(module, others[i], NULL, NULL, process, NULL);
        }
    }
}

void shell_adapter_attach(const SeamModule *module) {
    shell_recognize(module, NULL);
    if (seam_wants_calls()) {
        bash_count_calls(module);
        zsh_count_calls(module);
    }
}
