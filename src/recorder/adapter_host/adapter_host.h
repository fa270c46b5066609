/* Runs the adapters in the program. The dynamic linker's lock keeps this to one thread at a time.
 */
#pragma once

#include <seam/adapter.h>

/* Whether an adapter says that this program cannot run with the recorder. */
bool adapters_refuse_recorder(void);

void adapters_show_module(const SeamModule *module);
