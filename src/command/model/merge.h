/* Adds profiles into one. Their timelines follow one another, in the order that they are added. */
#pragma once

#include "model/builder.h"
#include "model/coarsen.h"

typedef struct Merger {
    ProfileBuilder builder;
    size_t count;    /* of the profiles that have been added */
    int64_t elapsed; /* where the next one's timeline starts */
    Interner threads;
    Interner codes;
    Interner measures;
    Interner facts; /* the rows of smaller tables that are there already */
    Coarsening coarsening;
    bool has_overflowed;
    bool has_other_source; /* two profiles have different text for one line */
} Merger;

/* `sum` is a new profile. */
void merger_init(Merger *merger, Profile *sum);

/* It fails if the profile's metrics are not those of the first. The message speaks of "it". */
bool merger_add(Merger *merger, const Profile *profile, Error *error);

/* Puts the tables in order and validates them. */
bool merger_finish(Merger *merger, Error *error);

/* It leaves the sum whole. */
void merger_free(Merger *merger);
