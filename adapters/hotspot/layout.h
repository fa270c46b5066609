/* Fills in the layout from HotSpot's own tables. */
#pragma once

#include "tables.h"

typedef enum JvmReadiness { JVM_STARTING, JVM_READY, JVM_UNKNOWN } JvmReadiness;

/* The version is filled in whatever the result, if the VM has one. */
JvmReadiness hotspot_layout_read(const Vm *vm, const JvmTables *tables);
