#include "base/ranking.h"

void *ranking_settle(Ranking *ranking) {
    array_sort(ranking->items, ranking->count, ranking->item_size, ranking->compare,
               ranking->context);
    ranking->is_full = ranking->limit > 0 && ranking->count >= ranking->limit;
    ranking->count = ranking->is_full ? ranking->limit : ranking->count;
    return ranking->items;
}

void ranking_offer(Ranking *ranking, const void *item) {
    if (ranking->is_full &&
        ranking->compare(item, ranking_threshold(ranking), (void *)ranking->context) >= 0) {
        return;
    }
    ranking->items =
        array_reserve(ranking->items, &ranking->capacity, ranking->count + 1, ranking->item_size);
    memcpy(ranking->items + ranking->count++ * ranking->item_size, item, ranking->item_size);
    if (ranking->limit > 0 && ranking->count / 2 >= ranking->limit) {
        ranking_settle(ranking);
    }
}
