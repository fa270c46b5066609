/* Which Lisp symbol names the compiled function at each address. The caller holds the walk's lock.
 */
#pragma once

#include "objects.h"

typedef struct GclDefinition {
    uintptr_t symbol;   /* zero if there is none */
    uintptr_t property; /* if the function is not the symbol's own, but in its property list */
    GclType type;
} GclDefinition;

/* Goes through all packages. Returns how many reads that took. */
size_t gcl_definitions_scan(const Vm *vm);

/* What a scan has found, if its function is still there. */
GclDefinition gcl_definitions_find(const Vm *vm, uintptr_t start);

/* Call it before the rest. Returns false if there is no memory. */
bool gcl_definitions_prepare(GclTables *tables);
