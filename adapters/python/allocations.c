#include "allocations.h"

#include <seam/allocator.h>

#include "api.h"
#include "kit/hooks.h"

/* The raw domain is malloc, which Seam sees by itself. */
enum { DOMAIN_RAW = 0, DOMAIN_MEMORY = 1, DOMAIN_OBJECTS = 2 };

enum { LARGEST_POOLED = 512 }; /* obmalloc's SMALL_REQUEST_THRESHOLD */

/* The allocators that ours wrap. They pass large blocks on to malloc, which must not count them. */
static PyAllocator wrapped[DOMAIN_OBJECTS + 1];

static int (*is_finalizing)(void);
static bool is_running; /* Python has started, and is not yet known to be ending */

/*
 * Python sets its flag after the program's threads and atexit functions have finished. It is enough
 * to look before a sampled block is freed and at each resize, of which there are some before any
 * module is cleared: that covers the memory that extensions get from malloc.
 */
static void notice_finalization(void) {
    if (is_running && is_finalizing()) {
        is_running = false;
        seam_teardown_begin();
    }
}

__attribute__((noinline)) static void *allocate(void *context, size_t size) {
    const PyAllocator *inner = context;
    seam_allocator_enter();
    void *block = inner->allocate(inner->context, size);
    seam_allocator_leave(block, size);
    return block;
}

static void *allocate_from_pools(void *context, size_t size) {
    const PyAllocator *inner = context;
    return size <= LARGEST_POOLED && seam_allocation_passes(size)
               ? inner->allocate(inner->context, size)
               : allocate(context, size);
}

static void *allocate_zeros(void *context, size_t count, size_t size) {
    const PyAllocator *inner = context;
    seam_allocator_enter();
    void *block = inner->allocate_zeros(inner->context, count, size);
    seam_allocator_leave(block, count * size);
    return block;
}

static void *resize(void *context, void *old, size_t size) {
    const PyAllocator *inner = context;
    notice_finalization();
    seam_freed(old);
    seam_allocator_enter();
    void *block = inner->resize(inner->context, old, size);
    seam_allocator_leave(block, size);
    return block;
}

__attribute__((noinline)) static void release_slowly(const PyAllocator *inner, void *block) {
    notice_finalization();
    seam_freed(block);
    inner->release(inner->context, block);
}

static void release(void *context, void *block) {
    const PyAllocator *inner = context;
    if (seam_free_passes(block)) {
        inner->release(inner->context, block);
    } else {
        release_slowly(inner, block);
    }
}

/* PYTHONMALLOC=malloc gives all domains one function, and hooks of any kind have a context. */
static bool has_pools(const PyAllocator *inner) {
    PyAllocator raw;
    python_api.PyMem_GetAllocator(DOMAIN_RAW, &raw);
    return !inner->context && inner->allocate != raw.allocate;
}

static void await_finalization(void) {
    const SeamModule module = module_at((void *)python_api.PyMem_GetAllocator);
    void *found = seam_module_symbol(&module, "Py_IsFinalizing"); /* public since 3.13 */
    is_finalizing = found ? found : seam_module_symbol(&module, "_Py_IsFinalizing");
    is_running = is_finalizing && python_api.Py_AtExit(seam_teardown_end) == 0;
}

void python_watch_allocations(void) {
    await_finalization();
    for (int domain = DOMAIN_MEMORY; domain <= DOMAIN_OBJECTS; domain++) {
        PyAllocator *inner = &wrapped[domain];
        if (!inner->allocate) {
            python_api.PyMem_GetAllocator(domain, inner);
            python_api.PyMem_SetAllocator(
                domain, &(PyAllocator){inner, has_pools(inner) ? allocate_from_pools : allocate,
                                       allocate_zeros, resize, release});
        }
    }
}
