/*
 * Cuts a capture into periods. Each sample is in the period of its time, or the next if it is late.
 */
#pragma once

#include "capture/capture.h"
#include "system/waits.h"

/* A period that has been handed on. */
typedef struct Ended {
    int64_t start;
    int64_t end;
    WireId last_earlier_id;
} Ended;

/* Notes as alive each thread that the kernel still has, unless the wall clock does that. */
void period_note_living(Capture *capture, bool is_by_wall);

/* Leaves only what belongs to a period that ends at `end`. */
void period_drop_later(Capture *capture, int64_t end);

/*
 * Leaves only what later periods need, which includes the stacks of `waits`. What was new or alive
 * in the period stays for one more, since records that refer to it may be on their way.
 */
void period_forget(Capture *capture, const Waits *waits, const Ended *ended);

/* ---- For the files period*.c ---- */

static inline void ids_add(Interner *ids, WireId id) {
    interner_add(ids, &id, sizeof id);
}

static inline bool ids_have(const Interner *ids, WireId id) {
    return interner_find(ids, &id, sizeof id) != 0;
}

static inline WireId ids_at(const Interner *ids, uint32_t index) {
    return *(const WireId *)interner_key(ids, index);
}

/* Keeps the rows of a table whose WireIds are among `ids`. They move. */
void period_keep_rows(Interner *table, const Interner *ids);

/* Finds out whose each function is, from the stacks, trees and code that use it. */
void period_find_owners(Capture *capture);

/* Forgets the code, functions, modules and text that the processes that are left cannot use. */
void period_forget_definitions(Capture *capture, const Ended *ended);
