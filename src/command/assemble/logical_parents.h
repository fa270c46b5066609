/* Puts each stack that names a logical parent under that stack. */
#pragma once

#include "capture/samples.h"

/* A parent that is missing, or leads back to its child, becomes an unknown caller. */
void logical_parents_apply(Samples *samples);
