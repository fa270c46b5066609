/*
 * Notices that the program's own work has ended, before its exit handlers and static destructors.
 */
#include <seam/runtime.h>
#include <stdlib.h>
#include <unistd.h>

#include "alloc/other_allocators.h"
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/teardown.h"

/* How C++ registers the destructor of a thread_local. `exit` runs these first, the latest first. */
typedef int AtThreadExit(void (*destroy)(void *), void *object, void *module);
WRAPPER AtThreadExit at_thread_exit __asm__("__cxa_thread_atexit_impl");

static void (*real_exit)(int status);
static AtThreadExit *real_at_thread_exit;

static void note_exit(void *unused) {
    (void)unused;
    teardown_begin_exit();
}

/* When main returns, libc calls `exit` directly. Registering takes a block from calloc. */
__attribute__((constructor)) static void await_return_from_main(void) {
    if (!real_exit) {
        real_exit = (void (*)(int))next_function("exit");
        real_at_thread_exit = (AtThreadExit *)next_function("__cxa_thread_atexit_impl");
    }
    if (preload_start() && !program_has_own_malloc() && gettid() == getpid()) {
        seam_allocator_enter();
        real_at_thread_exit(note_exit, NULL, (void *)&real_exit);
        seam_allocator_leave(NULL, 0);
    }
}

int at_thread_exit(void (*destroy)(void *), void *object, void *module) {
    if (!real_at_thread_exit) {
        await_return_from_main();
    }
    const int result = real_at_thread_exit(destroy, object, module);
    await_return_from_main();
    return result;
}

/* For any other thread, and for a constructor that runs before ours. */
WRAPPER void exit(int status) {
    teardown_begin_exit();
    (real_exit ? real_exit : (void (*)(int))next_function("exit"))(status);
    __builtin_unreachable();
}
