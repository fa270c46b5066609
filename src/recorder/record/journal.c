#include "record/journal.h"

#include "syscall/syscall.h"

enum { SEGMENT_SIZE = 1 << 20, MAX_SEGMENTS = 512, UNCOMMITTED = WIRE_TYPE_COUNT };

static LARGE char *_Atomic segments[MAX_SEGMENTS];
static atomic_size_t used;

static char *segment_at(size_t position) {
    char *_Atomic *slot = &segments[position / SEGMENT_SIZE];
    char *none = NULL;
    char *fresh = *slot ? NULL : sys_allocate(SEGMENT_SIZE);
    if (fresh && !atomic_compare_exchange_strong(slot, &none, fresh)) {
        sys_free(fresh, SEGMENT_SIZE);
    }
    return *slot;
}

static size_t next_segment(size_t position) {
    return position - position % SEGMENT_SIZE + SEGMENT_SIZE;
}

void *journal_begin(size_t size) {
    const size_t total = wire_record_size(size);
    size_t end = used;
    size_t start = 0;
    do {
        start = end + total > next_segment(end) ? next_segment(end) : end;
        if (start / SEGMENT_SIZE >= MAX_SEGMENTS || !segment_at(start)) {
            return NULL;
        }
    } while (!atomic_compare_exchange_weak(&used, &end, start + total));
    WireRecord *record = (WireRecord *)(segment_at(start) + start % SEGMENT_SIZE);
    record->type = UNCOMMITTED;
    __atomic_store_n(&record->size, total, __ATOMIC_RELEASE);
    return record + 1;
}

void journal_commit(void *body, WireType type) {
    __atomic_store_n(&((WireRecord *)body - 1)->type, type, __ATOMIC_RELEASE);
}

uint32_t journal_handle(const void *body) {
    size_t index = 0;
    while ((uintptr_t)body - (uintptr_t)segments[index] >= SEGMENT_SIZE) {
        index++;
    }
    return index * SEGMENT_SIZE + ((uintptr_t)body - (uintptr_t)segments[index]);
}

void *journal_body(uint32_t handle) {
    return segments[handle / SEGMENT_SIZE] + handle % SEGMENT_SIZE;
}

WireRecord *journal_next(size_t *position) {
    while (*position < used) {
        WireRecord *record = journal_body(*position);
        const uint32_t size = __atomic_load_n(&record->size, __ATOMIC_ACQUIRE);
        /*
         * No size: the unused end of a segment, or a record that another thread is just starting.
         */
        *position = size ? *position + size : next_segment(*position);
        if (size && __atomic_load_n(&record->type, __ATOMIC_ACQUIRE) != UNCOMMITTED) {
            return record;
        }
    }
    return NULL;
}
