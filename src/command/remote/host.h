/* The command's side of api/host.h, and the rest of runtime.h that adapters have from outside. */
#pragma once

#include "api/host.h"
#include "remote/adapter_host.h"

/*
 * The functions of runtime.h do not say which process they mean. Call this when the adapter host's
 * memory has been opened for a thread.
 */
void host_select(HostedProcess *process, WireId thread);

/* That thread's id as its own process knows it, which in a container is another number. */
pid_t host_thread_id(void);

/* Whether seam_unwind_override has been called for it in that process. */
bool host_is_overridden(uintptr_t function);
