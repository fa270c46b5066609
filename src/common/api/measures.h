/* Measures that are sent one by one, each with its time. */
#pragma once

#include "wire/wire.h"

/* Fills in the thread, and the time and the count unless they are given. */
void measure_send(WireMeasure measure, const char *name);
