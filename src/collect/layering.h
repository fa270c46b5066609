/* Turns raw stacks into the profile's: which frames fold away, and which layer each is in. */
#pragma once

#include "collect/naming.h"

/* The profile's stack for each RawStackId of the capture. The caller frees the array. */
StackId *layering_build_stacks(Naming *naming);

/* Puts a frame that is no code, such as "(gc)", under `parent`. */
StackId layering_push_placeholder(Naming *naming, StackId parent, const char *name,
                                  SeamLayer layer);

/* Puts the kernel under `parent`, into which it folds by default. */
StackId layering_push_kernel(Naming *naming, StackId parent);
