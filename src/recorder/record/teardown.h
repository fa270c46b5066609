/* Tells a program's own work from the teardown that follows it, thread by thread. */
#pragma once

#include "wire/allocations.h"

/* The calling thread is about to run the process's exit handlers. */
void teardown_begin_exit(void);

/* These are for sampled blocks alone, since they may walk the stack. */
WirePhase teardown_phase_of_free(void);
WirePhase teardown_phase_of_allocation(void);
