/* Sends profiles to Pyroscope, within the limits that it has by default. */
#pragma once

#include "analysis/selection.h"

/* Whether the store would take these labels, each KEY=VALUE. NULL ends them. */
bool pyroscope_check_labels(const char *const *labels, Error *error);

/* Whether the address can be a store's, and what sends to it is installed. Nothing is sent. */
bool pyroscope_check_address(const char *address, Error *error);

/* Sends the selected metric. It may take a minute, if the store is down or busy. */
bool pyroscope_push(const char *address, const Selection *selection, Error *error);
