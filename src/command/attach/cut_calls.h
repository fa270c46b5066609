/*
 * A stop acts on a system call as a signal does. The kernel restarts most calls by itself. Some
 * fail with EINTR instead, and a long transfer returns early. This puts both right.
 */
#pragma once

#include <sys/types.h>

#include "arch/traced_registers.h"

/* Has a call that failed with EINTR start again, unless a handler runs. Returns whether it did. */
bool cut_call_restart(TracedRegisters *registers);

/*
 * For a transfer that would not have returned yet, and has moved `call->result` bytes: gives the
 * call that moves the next part. Returns false if there is none.
 */
bool cut_call_next_part(pid_t tid, const TracedCall *call, TracedCall *part);

/* How many bytes such a part is to move. */
uint64_t cut_call_length(const TracedCall *part);
