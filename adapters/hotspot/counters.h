/* Reads the counters that HotSpot keeps for jstat. With -XX:-UsePerfData it has none. */
#pragma once

#include "tables.h"

void hotspot_counters_open(const Vm *opened, const JvmTables *tables);

/* Finds the counters, once the VM has made them all. */
void hotspot_counters_start(void);

/* Records the sizes of the heap and the code cache. */
void hotspot_counters_measure_memory(void);

/* The kind of the pause that is ending. Call it at each. */
const char *hotspot_counters_name_pause(void);
