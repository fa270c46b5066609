/* Turns raw stacks into the profile's: which frames fold away, and which layer each is in. */
#pragma once

#include "naming/naming.h"

typedef struct Layering {
    Naming *naming;
    Interner contexts; /* by RawStackId */
    ARRAY(RawStackId) pending;
} Layering;

void layering_init(Layering *layering, Naming *naming);
void layering_free(Layering *layering);

/* The profile's stack for a raw one, or zero. Only what is asked for gets into the profile. */
StackId layering_stack(Layering *layering, RawStackId stack);

/* Puts a frame that is no code, such as "(gc)", under `parent`. */
StackId layering_push_placeholder(Naming *naming, StackId parent, const char *name,
                                  SeamLayer layer);

/* The same, for one such as "(kernel)" that by default folds into `parent`. */
StackId layering_push_hidden(Naming *naming, StackId parent, const char *name, SeamLayer layer);
