/*
 * Wrappers of malloc and its family. Only the recorder for --alloc has them, so that any other
 * leaves malloc alone. An unsampled request costs a subtraction and a jump. The rest of the family,
 * such as reallocarray, strdup and C++'s new, calls these.
 */
#include <malloc.h>
#include <stdlib.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/allocations.h"
#include "record/sampled_blocks.h"

/* clang-format off */
#define FAMILY(X) \
    X(malloc) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) \
    X(pvalloc) X(free)
/* clang-format on */

static void free_first(void *block);

/* What the program would have called. The first call comes before any constructor. */
static struct {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    FAMILY(DECLARE)
} real = {.free = free_first};

static void look_up(void) {
    static atomic_bool is_ready;
    if (!is_ready) {
#define LOOK_UP(name) real.name = (__typeof__(real.name))next_function(#name);
        FAMILY(LOOK_UP)
        is_ready = true;
    }
}

static void free_first(void *block) {
    look_up();
    real.free(block);
}

/* The slow half is a function of its own, so that the quick half needs no frame. */
#define WRAP(name, parameters, arguments, bytes)                                     \
    __attribute__((noinline)) static void *sample_##name parameters {                \
        look_up();                                                                   \
        const WireAllocation allocation = allocations_begin(bytes);                  \
        void *block = real.name arguments;                                           \
        allocations_end(&allocation, block);                                         \
        return block;                                                                \
    }                                                                                \
    WRAPPER void *name parameters {                                                  \
        return real.name && seam_allocation_passes(bytes) ? real.name arguments      \
                                                          : sample_##name arguments; \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP(malloc, (size_t size), (size), size)
WRAP(calloc, (size_t count, size_t size), (count, size), (count * size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size)
WRAP(memalign, (size_t alignment, size_t size), (alignment, size), size)
WRAP(valloc, (size_t size), (size), size)
WRAP(pvalloc, (size_t size), (size), size)
/* NOLINTEND(bugprone-macro-parentheses) */

WRAPPER int posix_memalign(void **block, size_t alignment, size_t size) {
    if (real.posix_memalign && seam_allocation_passes(size)) {
        return real.posix_memalign(block, alignment, size);
    }
    look_up();
    const WireAllocation allocation = allocations_begin(size);
    const int failure = real.posix_memalign(block, alignment, size);
    allocations_end(&allocation, failure ? NULL : *block);
    return failure;
}

/* The old block leaves the table first: once it is freed, another thread may get its address. */
__attribute__((noinline)) static void *sample_realloc(void *old, size_t size) {
    look_up();
    const WireId old_id = blocks_remove(old);
    const WireAllocation allocation = allocations_begin(size);
    void *block = real.realloc(old, size);
    if (block || size == 0) {
        allocations_send_free(old_id);
    } else if (old_id) {
        blocks_add(old, old_id);
    }
    allocations_end(&allocation, block);
    return block;
}

WRAPPER void *realloc(void *old, size_t size) {
    return real.realloc && !blocks_may_hold(old) && seam_allocation_passes(size)
               ? real.realloc(old, size)
               : sample_realloc(old, size);
}

__attribute__((noinline)) static void free_sampled(void *block) {
    seam_freed(block);
    real.free(block);
}

WRAPPER void free(void *block) {
    if (blocks_may_hold(block)) {
        free_sampled(block);
    } else {
        real.free(block);
    }
}
