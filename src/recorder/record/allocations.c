#include "record/allocations.h"

#include <seam/adapter.h>

#include "record/allocation_interval.h"
#include "record/channel.h"
#include "record/process.h"
#include "record/sampled_blocks.h"
#include "record/teardown.h"
#include "record/thread.h"

THREAD_LOCAL SeamGate_ seam_gate_;
static THREAD_LOCAL uint64_t drawn_interval;
/* How many allocators the thread is inside. Only the outermost one's block counts. */
static THREAD_LOCAL unsigned depth;

bool seam_wants_allocations(void) {
    return channel_header()->wants_allocations && channel_is_open();
}

/* The clock keeps threads, and the two sides of a fork, from drawing the same numbers. */
size_t seam_allocation_distance(size_t interval) {
    static THREAD_LOCAL uint64_t state;
    state = seam_key_add(seam_key_add(state + 1, (uint64_t)arch_ticks()), (uintptr_t)&state);
    return allocation_interval_draw(interval, state);
}

static void draw(uint64_t interval) {
    drawn_interval = interval;
    seam_gate_.countdown = seam_allocation_distance(interval);
}

/* The interval with which the request is sampled, or zero if it is not. */
static uint64_t choose(size_t size) {
    if (seam_gate_.countdown == 0) {
        draw(allocation_interval());
    }
    if (seam_allocation_passes(size)) {
        return 0;
    }
    const uint64_t interval = drawn_interval;
    draw(allocation_interval());
    if (!seam_wants_allocations()) {
        seam_gate_.countdown = process_id() ? UINT64_MAX : 0; /* or the recorder is yet to start */
        return 0;
    }
    return interval;
}

static WireId send_stack(void) {
    const int64_t start = arch_ticks();
    const WireId stack = thread_send_stack();
    const uint64_t stretch = allocation_interval_note_walk(arch_ticks() - start);
    if (stretch > 1) {
        draw(allocation_interval() * stretch);
    }
    return stack;
}

static WireAllocation begin_sampled(size_t size, uint64_t interval) {
    if (depth++ > 0 || interval == 0) {
        return (WireAllocation){0};
    }
    const WireId stack = send_stack();
    return (WireAllocation){.size = size,
                            .interval = interval,
                            .id = stack ? stack : channel_new_id(),
                            .thread = thread_id(),
                            .phase = teardown_phase_of_allocation()};
}

WireAllocation allocations_begin(size_t size) {
    return begin_sampled(size, choose(size));
}

static void send(WireType type, const void *body, size_t size) {
    if (!channel_send(type, body, size, NULL, 0)) {
        channel_header()->lost_allocations++;
    }
}

static void track(const void *block, WireId id) {
    seam_freed(block); /* a VM may have reused the address without a word */
    if (!blocks_add(block, id)) {
        channel_header()->lost_allocations++;
    }
}

void allocations_end(const WireAllocation *allocation, const void *block) {
    depth--;
    if (allocation->id && block) {
        track(block, allocation->id);
        send(WIRE_ALLOCATION, allocation, sizeof *allocation);
        allocation_interval_note_sample(allocation->size, allocation->interval);
    }
}

/* Ids rise with time. A block from before a fork is the parent's, which still has its copy. */
void allocations_send_free(WireId id) {
    if (id > process_id() && channel_is_open()) {
        const WireFree record = {id, channel_header()->last_id, teardown_phase_of_free()};
        send(WIRE_FREE, &record, sizeof record);
    }
}

__attribute__((noinline)) static void sample_block(const void *block, size_t size) {
    if (!seam_wants_allocations()) {
        seam_gate_.countdown = UINT64_MAX;
        return;
    }
    const WireAllocation allocation = allocations_begin(size);
    allocations_end(&allocation, block);
}

void seam_allocated(const void *block, size_t size) {
    if (!seam_allocation_passes(size)) {
        sample_block(block, size);
    }
}

size_t seam_allocation_sampled(const void *block, size_t size, size_t interval) {
    if (seam_wants_allocations() && size > 0) {
        const WireAllocation allocation = begin_sampled(size, interval);
        allocations_end(&allocation, block);
    }
    return allocation_interval();
}

void seam_freed(const void *block) {
    seam_gate_.taken = (const unsigned char *)blocks_taken;
    if (blocks_may_hold(block)) {
        allocations_send_free(blocks_remove(block));
    }
}

void seam_moved(const void *from, const void *to) {
    const WireId id = blocks_may_hold(from) ? blocks_remove(from) : 0;
    if (id) {
        track(to, id);
    }
}

void seam_allocator_enter(void) {
    depth++;
}

void seam_allocator_leave(const void *block, size_t size) {
    depth--;
    if (!seam_allocation_passes(size)) {
        sample_block(block, size);
    }
}
