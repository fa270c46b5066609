#include "scopes/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "record/journal.h"

/* Counts the room that is needed even when there is none: malloc cannot run under the lock. */
static void *take_room(Snapshot *snapshot, size_t size) {
    snapshot->size += size;
    return snapshot->size <= snapshot->capacity ? snapshot->bytes + snapshot->size - size : NULL;
}

static void add_block(void *snapshot, WireNodes *block, int64_t now) {
    const uint32_t count = block_count(block);
    const WireRecord head = {.type = WIRE_NODES, .size = wire_record_size(block_size(count))};
    WireRecord *record = take_room(snapshot, head.size);
    if (record) {
        *record = head;
        block_copy_settled((WireNodes *)(record + 1), block, count, now);
    }
}

static void fill(Snapshot *snapshot, bool everything) {
    const WireRecord *record = NULL;
    snapshot->size = 0;
    forest_visit(add_block, snapshot);
    for (size_t position = 0; (record = journal_next(&position));) {
        const bool is_needed = record->type == WIRE_FUNCTION || record->type == WIRE_WARNING;
        void *copy = is_needed || (everything && record->type != WIRE_NODES)
                         ? take_room(snapshot, record->size)
                         : NULL;
        if (copy) {
            memcpy(copy, record, record->size);
        }
    }
}

bool snapshot_take(Snapshot *snapshot, bool everything) {
    *snapshot = (Snapshot){0};
    do {
        free(snapshot->bytes);
        snapshot->capacity = snapshot->size + snapshot->size / 8 + WIRE_LANE_SIZE;
        snapshot->bytes = malloc(snapshot->capacity);
        if (!snapshot->bytes) {
            return false;
        }
        fill(snapshot, everything);
    } while (snapshot->size > snapshot->capacity);
    snapshot->run = control_run();
    snapshot->sampled = forest_sampled();
    return true;
}
