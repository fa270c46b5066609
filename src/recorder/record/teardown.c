#include "record/teardown.h"

#include <seam/runtime.h>

#include "syscall/syscall.h"

enum { MAX_FUNCTIONS = 8 };

static _Atomic uintptr_t functions[MAX_FUNCTIONS];
static THREAD_LOCAL WirePhase announced;
static THREAD_LOCAL bool is_under_function; /* as of the thread's last walk */

void seam_teardown_begin(void) {
    announced = announced == WIRE_PHASE_WORK ? WIRE_PHASE_TEARDOWN : announced;
}

void seam_teardown_end(void) {
    announced = announced == WIRE_PHASE_TEARDOWN ? WIRE_PHASE_WORK : announced;
}

void teardown_begin_exit(void) {
    announced = WIRE_PHASE_EXIT;
}

bool seam_teardown_mark(uintptr_t function) {
    for (size_t i = 0; i < MAX_FUNCTIONS; i++) {
        uintptr_t known = 0;
        if (atomic_compare_exchange_strong(&functions[i], &known, function) || known == function) {
            return true;
        }
    }
    return false;
}

static void search_stack(SeamWalk *walk, void *unused) {
    (void)unused;
    is_under_function = false;
    for (size_t i = 0; i < MAX_FUNCTIONS && functions[i]; i++) {
        for (size_t frame = 0; frame < walk->native_count; frame++) {
            is_under_function |= walk->native[frame].function == functions[i];
        }
    }
}

WirePhase teardown_phase_of_free(void) {
    if (announced != WIRE_PHASE_WORK || !functions[0]) {
        return announced;
    }
    seam_walk_here(search_stack, NULL);
    return is_under_function ? WIRE_PHASE_TEARDOWN : WIRE_PHASE_WORK;
}

/* What a teardown allocates before its first free may as well count as work. */
WirePhase teardown_phase_of_allocation(void) {
    return is_under_function ? teardown_phase_of_free() : announced;
}
