/* Finds the variables of the VM's statistics in its symbol table, and reports them at the exit. */
#pragma once

#include <seam/adapter.h>

void cog_hook(const SeamModule *module, void *context);
