/* A shell in another process. */
#include "shell.h"

static void attach(const SeamModule *module, void *context) {
    ShellProcess *process = context;
    char *const *invocation = seam_module_symbol(module, "program_invocation_name");
    process->invocation = invocation ? invocation : process->invocation;
    shell_recognize(module, process);
}

const SeamObserver shell_adapter_observer = {.size = sizeof(SeamObserver),
                                             .attach = attach,
                                             .context_size = sizeof(ShellProcess),
                                             .remote_walkers = (const SeamRemoteWalker *const[]){
                                                 &bash_remote_walker, &zsh_remote_walker, NULL}};
