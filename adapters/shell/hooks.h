/* Installs the hooks that run inside bash and zsh. */
#pragma once

#include <seam/adapter.h>

void shell_hook(const SeamModule *module, void *context);
