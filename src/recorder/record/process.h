/* This address space, as the collector knows it. */
#pragma once

#include <sys/types.h>

#include "wire/processes.h"

/* Describes a new one: in a forked child, or else before anything else is sent. */
void process_begin(WireId fork_stack);

WireId process_id(void);

/*
 * Sends this program's arguments, or with an `exec_time` those of the program that it starts then.
 * A child of vfork may call it.
 */
void process_note_arguments(char *const *words, int64_t exec_time);

/* These send the two records of a WireExit. They are signal-safe. */
void process_note_exit(WireId thread);
void process_note_reaping(pid_t child, const struct rusage *usage);
