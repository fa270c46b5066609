/* A session that takes one stack of each thread, and ends. */
#pragma once

#include "model/dump.h"
#include "session/collect.h"

/* Only the pid, the command and the adapters of `options` count. Free `dump` either way. */
bool dump_collect(CollectOptions options, Dump *dump, Error *error);
void dump_free(Dump *dump);
