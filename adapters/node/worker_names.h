/* The names of Node.js's worker threads. */
#pragma once

#include <seam/adapter.h>

void node_worker_names_prepare(const SeamModule *module);

/* If the calling thread runs a Worker, gives it that one's name. */
void node_worker_name_thread(void);
