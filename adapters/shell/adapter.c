/* bash and zsh, and time per command for other shells. */
#include "conventions.h"
#include "hooks.h"
#include "kit/descriptor.h"
#include "language.h"
#include "recognize.h"

const SeamAdapter shell_adapter = {
    .size = sizeof(SeamAdapter),
    .name = SHELL_ADAPTER_NAME,
    .context_size = sizeof(Shells),
    .recognize = shell_recognize,
    .walk = shell_walk,
    .hook = IN_PROGRAM(shell_hook),
    .language = IN_COMMAND(&shell_language),
    .conventions = IN_COMMAND(&shell_conventions),
};
