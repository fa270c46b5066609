/* The Z collector, which moves an object first and mends each reference to it when that is used. */
#pragma once

#include "tables.h"

/* Leaves `z` without tables if the VM's are not as expected. */
void hotspot_z_find_tables(const Vm *vm, const JvmTables *tables, JvmZHeap *z);

/* Where the object is now that a reference in the heap or in a handle means. */
uintptr_t hotspot_z_object(const Vm *vm, uintptr_t reference);
