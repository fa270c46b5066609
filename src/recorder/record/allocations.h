/*
 * Samples allocations: each thread lays a Poisson process over the bytes that it asks for. Requests
 * that are not to count, such as an allocator's own, use up bytes too, and their samples are
 * dropped.
 */
#pragma once

#include <seam/allocator.h>

#include "syscall/syscall.h"
#include "wire/allocations.h"

/* Call these two around a request that seam_allocation_passes has stopped. */

/* Takes the stack now, since a VM whose own stack has just been moved cannot be walked. */
WireAllocation allocations_begin(size_t size);

/* `block` is NULL if the request failed. */
void allocations_end(const WireAllocation *allocation, const void *block);

/* Reports the end of what blocks_remove has returned, which may be zero. */
void allocations_send_free(WireId id);
