/* What happens at each sample: interpreted frames, names for new code, and Lisp's own figures. */
#pragma once

#include "process.h"

/* Takes the lock, and makes the tables if this is the first time. Returns false if it cannot. */
bool gcl_try_lock(GclTables *tables);
void gcl_unlock(GclTables *tables);

SeamWalker gcl_walk;

/* From outside, does the work that a stopped thread is not to wait for. */
SeamWalker gcl_catch_up;
