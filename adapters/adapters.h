/* The adapters that ship with Seam. Each has a row in attach_table.c and one in language_table.c.
 */
#pragma once

#include <seam/runtime.h>

/* In the profiled program: sees each module once, before any of its code has been called. */
typedef void AdapterAttach(const SeamModule *module);

extern AdapterAttach *const adapter_attach[];
extern const size_t adapter_count;

/* In the `seam` command. NULL ends the list. */
extern const SeamLanguage *const adapter_languages[];
