/* Exact call counts, for `--calls`, through the engine's observer API. */
#pragma once

#include "process.h"

/* Call it during the engine's start-up. */
void php_count_calls(const SeamModule *engine, Php *process);
