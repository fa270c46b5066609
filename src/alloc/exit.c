/*
 * Notices that the program's own work has ended, before its exit handlers and static destructors.
 */
#include <dlfcn.h>
#include <seam/runtime.h>
#include <stdlib.h>

#include "alloc/unseen.h"
#include "preload/preload.h"
#include "record/teardown.h"

/* How C++ registers the destructor of a thread_local. `exit` runs these before anything else. */
int at_thread_exit(void (*destroy)(void *), void *object,
                   void *module) __asm__("__cxa_thread_atexit_impl");

static void (*real_exit)(int status);

static void note_exit(void *unused) {
    (void)unused;
    teardown_begin_exit();
}

/* When main returns, libc calls `exit` directly. Registering takes a block from calloc. */
__attribute__((constructor)) static void await_return_from_main(void) {
    real_exit = (void (*)(int))dlsym(RTLD_NEXT, "exit");
    if (preload_start() && !program_has_own_malloc()) {
        seam_allocator_enter();
        at_thread_exit(note_exit, NULL, (void *)&real_exit);
        seam_allocator_leave(NULL, 0);
    }
}

/* For any other thread, and for a constructor that runs before ours. */
WRAPPER void exit(int status) {
    teardown_begin_exit();
    (real_exit ? real_exit : (void (*)(int))dlsym(RTLD_NEXT, "exit"))(status);
    __builtin_unreachable();
}
