/* bash and zsh export their variables for loadable modules, and so can be read. */
#pragma once

#include "bash.h"
#include "zsh.h"

/* The adapter's context. */
typedef struct Shells {
    Bash bash;
    Zsh zsh;
} Shells;

bool shell_recognize(const SeamModule *module, void *context);

SeamWalker shell_walk;
