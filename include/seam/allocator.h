/*
 * Inline fast paths for reporting allocations. Use them in an allocator so fast that the calls
 * under "Allocations" in runtime.h would slow it down. Each takes a few instructions, and returns
 * true for nearly every block. Make the usual call only when one returns false:
 *
 *     if (!seam_allocation_passes(size)) {
 *         seam_allocated(block, size);
 *     }
 *     ...
 *     if (!seam_free_passes(block)) {
 *         seam_freed(block);
 *     }
 */
#ifndef SEAM_ALLOCATOR_H
#define SEAM_ALLOCATOR_H

#include <seam/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Returns true if it has counted this allocation, which then needs no other call. Use it only for a
 * request that does not reach malloc, because Seam counts those by itself.
 */
static inline bool seam_allocation_passes(size_t size);

/* If it returns true, Seam is not tracking this block, and freeing it needs no seam_freed. */
static inline bool seam_free_passes(const void *block);

/* ---- The implementation. Do not use names that end in _. ---- */

enum { SEAM_BLOCK_ROW_BITS_ = 18 };

/*
 * Each thread has one. It is all zero until the thread first calls the library, and both functions
 * return false until then.
 */
typedef struct SeamGate_ {
    uint64_t countdown;         /* bytes to allocate, up to and including the next sampled byte */
    const unsigned char *taken; /* for each row, zero unless a sampled block hashes to it */
} SeamGate_;

/*
 * Hashes a block's address to a row of `taken`. Neighbouring blocks get neighbouring rows, so that
 * freeing them in order causes few cache misses.
 */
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
