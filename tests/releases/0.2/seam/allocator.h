/*
 * For an allocator so quick that the calls under "Allocations" in runtime.h would show. Ask these
 * first: each is a few inline instructions, and true for nearly every block. Only where one is
 * false, make the usual calls.
 */
#ifndef SEAM_ALLOCATOR_H
#define SEAM_ALLOCATOR_H

#include <seam/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether a request is now accounted for. It must be one that is served without malloc. */
static inline bool seam_allocation_passes(size_t size);

/* Whether a block can be freed without a call to seam_freed. */
static inline bool seam_free_passes(const void *block);

/* ---- What those use. Names that end in _ are not for programs. ---- */

enum { SEAM_BLOCK_ROW_BITS_ = 18 };

/* While it is all zero, as it is before a thread's first call, nothing passes. */
typedef struct SeamGate_ {
    uint64_t countdown;         /* the bytes up to and including the next sampled one */
    const unsigned char *taken; /* for each row, zero unless a sampled block is in it */
} SeamGate_;

/* Neighbours get neighbouring rows, so that freeing them in order stays within the cache. */
static inline uint32_t seam_block_row_(const void *block) {
    enum { ALIGNMENT_BITS = 4, SCATTER = 0x61c88647 };
    const uintptr_t unit = (uintptr_t)block >> ALIGNMENT_BITS;
    return ((uint32_t)unit + (uint32_t)(unit >> SEAM_BLOCK_ROW_BITS_) * SCATTER) %
           (1U << SEAM_BLOCK_ROW_BITS_);
}

#ifndef SEAM_DISABLE
extern SEAM_API __thread SeamGate_ seam_gate_ __attribute__((tls_model("initial-exec")));

static inline bool seam_allocation_passes(size_t size) {
    if (__builtin_expect(size >= seam_gate_.countdown, 0)) {
        return false;
    }
    seam_gate_.countdown -= size;
    return true;
}

static inline bool seam_free_passes(const void *block) {
    const unsigned char *taken = seam_gate_.taken;
    return __builtin_expect(
        taken && !__atomic_load_n(&taken[seam_block_row_(block)], __ATOMIC_RELAXED), 1);
}
#else
static inline bool seam_allocation_passes(size_t size) {
    (void)size;
    return true;
}

static inline bool seam_free_passes(const void *block) {
    (void)block;
    return true;
}
#endif

#ifdef __cplusplus
}
#endif

#endif
