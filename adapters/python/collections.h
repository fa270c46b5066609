/* Times each collection, and finds the collector's functions where Python has no symbols. */
#pragma once

#include "api.h"

/*
 * Call it as the main interpreter starts, with any module's definition. If it fails, an exception
 * may be set.
 */
bool python_watch_collections(const PyObject *definition);
