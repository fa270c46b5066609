/* Names each Python thread as it starts and ends, since no sample may find it in between. */
#pragma once

#include "api.h"

/* Takes the definition of the module `_thread`, before the module is made from it. */
void python_watch_threads(const PyModuleDef *definition);
