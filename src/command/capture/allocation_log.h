/* The sampled allocations of a recording, and which of them have been freed. */
#pragma once

#include "base/array.h"
#include "wire/allocations.h"

/* It starts as zero. */
typedef struct AllocationLog {
    ARRAY(WireAllocation) allocations;
    ARRAY(WireFree) frees;
    bool is_wanted;
    bool has_lost_records;
} AllocationLog;

/* Call it before each assembly. */
static inline void allocation_log_read_header(AllocationLog *log, const WireHeader *header) {
    log->is_wanted = header->wants_allocations;
    log->has_lost_records = header->lost_allocations > 0;
}

static inline void allocation_log_free(AllocationLog *log) {
    ARRAY_FREE(&log->allocations);
    ARRAY_FREE(&log->frees);
}
