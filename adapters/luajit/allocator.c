/*
 * LuaJIT's own allocator maps its memory, so each state gets a wrapper that reports. A LuaJIT that
 * is linked in calls its API directly, so we step in where it calls libc: a new state maps a heap,
 * and then takes the strlen of its keywords in a protected call.
 */
#include <seam/allocator.h>
#include <sys/mman.h>

#include "allocator.h"
#include "kit/hooks.h"
#include "objects.h"

static const Build *watched;
static Allocator *own_allocator;
/* A state is the first block of its heap, so these are the same for all. */
static size_t state_in_heap;
static size_t global_in_heap;

static __typeof__(mmap) *original_mmap;
static __typeof__(strlen) *original_strlen;
static THREAD_LOCAL bool has_mapped;

static Allocator report;

/* The main stack goes as a state closes, which unmaps its heap only if it is not wrapped. */
static bool is_main_stack(const void *heap, const void *block) {
    return ((const Thread *)((const char *)heap + state_in_heap))->stack == (uintptr_t)block;
}

__attribute__((noinline)) static void *report_slowly(void *heap, void *old, size_t old_size,
                                                     size_t size) {
    Heap *owner = (Heap *)((char *)heap + global_in_heap);
    if (size == 0 && is_main_stack(heap, old) && owner->allocate == report) {
        owner->allocate = own_allocator;
    }
    seam_freed(old);
    void *block = own_allocator(heap, old, old_size, size);
    if (size > 0) {
        seam_allocated(block, size);
    }
    return block;
}

/* LuaJIT's allocator takes a few nanoseconds, so the usual paths end in a jump to it. */
static void *report(void *heap, void *old, size_t old_size, size_t size) {
    const bool passes = size == 0 ? seam_free_passes(old) && !is_main_stack(heap, old)
                                  : (!old || seam_free_passes(old)) && seam_allocation_passes(size);
    return (passes ? own_allocator : report_slowly)(heap, old, old_size, size);
}

static void wrap(uintptr_t state, uintptr_t global) {
    Heap *owner = (Heap *)global;
    const uintptr_t heap = (uintptr_t)owner->context;
    if (owner->allocate != own_allocator || !heap ||
        *(const uintptr_t *)(global + GLOBAL_MAIN_THREAD) != state) {
        return; /* without a heap, it was built to use malloc */
    }
    if (!state_in_heap || state_in_heap == state - heap) {
        global_in_heap = global - heap;
        state_in_heap = state - heap;
        owner->allocate = report;
    }
}

static void wrap_running_state(SeamWalk *walk, void *unused) {
    (void)unused;
    for (size_t i = 0; i + 1 < walk->native_count; i++) {
        Entry entry;
        Thread thread;
        if (walk->native[i].function == watched->interpreter &&
            luajit_read_entry(walk->memory, walk->native[i].sp, &entry, &thread)) {
            wrap(entry.thread, thread.global);
            return;
        }
    }
}

static void *intercept_mmap(void *address, size_t size, int protection, int flags, int fd,
                            off_t offset) {
    has_mapped = true;
    return original_mmap(address, size, protection, flags, fd, offset);
}

static size_t intercept_strlen(const char *text) {
    if (has_mapped) {
        has_mapped = false;
        seam_walk_here(wrap_running_state, NULL);
    }
    return original_strlen(text);
}

/* Calibration has made a state, and so has called both, as seam_module_redirect requires. */
void luajit_report_allocations(const Build *build, const SeamModule *module) {
    watched = build;
    own_allocator = build->allocate;
    state_in_heap = 0;
    void **mapper = (void **)&original_mmap;
    if (!(seam_module_redirect(module, "mmap64", (void *)intercept_mmap, mapper) ||
          seam_module_redirect(module, "mmap", (void *)intercept_mmap, mapper)) ||
        !seam_module_redirect(module, "strlen", (void *)intercept_strlen,
                              (void **)&original_strlen)) {
        seam_warn("LuaJIT's objects are not counted: Seam cannot see this build make its states.");
    }
}
