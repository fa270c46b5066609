/* This address space, as the collector knows it. */
#pragma once

#include <sys/types.h>

#include "wire/processes.h"

/* Describes a new one: in a forked child, or else before anything else is sent. */
void process_begin(WireId fork_stack);

WireId process_id(void);

/* These send the two records of a WireExit. They are signal-safe. */
void process_note_exit(WireId thread);
void process_note_reaping(pid_t child, const struct rusage *usage);
