/* Keeps the tables that grow with time from growing with the number of merged profiles. */
#pragma once

#include "model/profile.h"

typedef struct Coarsening {
    int64_t step;   /* entries that are this near in time may have been joined; zero if none were */
    size_t settled; /* how many entries and edges were left the last time */
    bool has_overflowed;
} Coarsening;

/* Call it after each addition. It changes no total, and nothing at all in a small profile. */
void coarsen(Coarsening *coarsening, Profile *sum, int64_t elapsed);
