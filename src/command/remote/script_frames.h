/* Adds script frames to a native stack that was walked from outside. */
#pragma once

#include "api/walk.h"
#include "remote/adapter_host.h"

/* For a thread that is still where its native stack says. */
void remote_script_add(Walk *walk, HostedProcess *hosted);

/* For one that cannot move meanwhile, so that a single read is true. */
void remote_script_add_stopped(Walk *walk, HostedProcess *hosted);

/* For one that has moved since `copy` was made. It may take out native frames that do not fit. */
void remote_script_add_late(Walk *walk, HostedProcess *hosted, const StackCopy *copy,
                            bool has_run_on);

/* For any thread of the process, by the id that it knows itself by. It has no native stack. */
void remote_script_add_running(Walk *walk, HostedProcess *hosted, int thread);
