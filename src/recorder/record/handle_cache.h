/* The recorder's table behind seam_remember and seam_recall. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Where seam_remember keeps its entries, for the collector to read. */
uintptr_t handle_cache_address(void);
uintptr_t handle_cache_salt_address(void);

/* Drops every entry, so that adapters define anew the functions that they meet. */
void handle_cache_forget(void);

enum { RECALL_LOG_CAPACITY = 256 };

/* The sets that one sample has looked in. Start it as zero. */
typedef struct RecallLog {
    size_t count;
    uint16_t sets[RECALL_LOG_CAPACITY];
} RecallLog;

/* Prefetches the sets in the log. The calling thread then fills it anew, until the next function.
 */
void handle_cache_begin_sample(RecallLog *log);
void handle_cache_end_sample(void);
