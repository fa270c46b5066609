/* Warns, as a session ends, of processes that outlive the command. */
#pragma once

#include "capture/capture.h"

/* Warns of each one. Call it when the command, which began at `start`, has ended. */
void surviving_processes_warn(Capture *capture, int64_t start);
