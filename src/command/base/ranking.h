/* The first few of many items in some order, without the memory for all of them. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/* Set the first four, and zero the rest. */
typedef struct Ranking {
    size_t item_size;
    size_t limit; /* zero for all */
    ArrayComparison *compare;
    const void *context;
    char *items; /* once it is full: `limit` in order, then some that are yet to be sorted in */
    size_t count;
    size_t capacity;
    bool is_full;
} Ranking;

/* Copies the item, if it may be among the first. */
void ranking_offer(Ranking *ranking, const void *item);

/* An item that all of the first `limit` will equal or come before, or NULL while there are few. */
static inline const void *ranking_threshold(const Ranking *ranking) {
    return ranking->is_full ? ranking->items + (ranking->limit - 1) * ranking->item_size : NULL;
}

/* Leaves only the first, in order, and gives them. The caller frees them in the end. */
void *ranking_settle(Ranking *ranking);

/* Ends the ranking: an empty array takes over its items. */
#define RANKING_TAKE(array, ranking)           \
    ((array)->items = ranking_settle(ranking), \
     (array)->count = (array)->capacity = (ranking)->count)
