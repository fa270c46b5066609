/* Wrappers that start sampling on each new thread, and keep it going when one is cancelled. */
#include <seam/adapter.h>
#include <string.h>

#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/channel.h"
#include "record/recorder.h"

/*
 * Before glibc 2.34, librt starts its own threads through our wrapper. The one that runs a
 * program's SIGEV_THREAD timers waits for TICK_SIGNAL, and would lose expiries if we unblocked
 * that.
 */
static bool is_in_librt(uintptr_t routine) {
    SeamModule module = {.size = sizeof module};
    return seam_module_find((const void *)routine, &module) && strstr(module.path, "/librt.so.1");
}

/* NULL if the thread is to run unsampled. */
static Thread *prepare(uintptr_t routine, void *argument) {
    const bool is_sampled =
        preload_start() && channel_is_open() && signals_own_process() && !is_in_librt(routine);
    Thread *thread = is_sampled ? thread_create() : NULL;
    if (thread) {
        thread->routine = routine;
        thread->argument = argument;
    }
    return thread;
}

static void *run_pthread(void *prepared) {
    Thread *thread = prepared;
    recorder_adopt_thread(thread);
    return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *prepared) {
    Thread *thread = prepared;
    recorder_adopt_thread(thread);
    return ((thrd_start_t)thread->routine)(thread->argument);
}

WRAPPER int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                           void *(*routine)(void *), void *argument) {
    Thread *thread = prepare((uintptr_t)routine, argument);
    if (!thread) {
        return next()->pthread_create(id, attributes, routine, argument);
    }
    const int result = next()->pthread_create(id, attributes, run_pthread, thread);
    if (result != 0) {
        thread_destroy(thread);
    }
    return result;
}

WRAPPER int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
    Thread *thread = prepare((uintptr_t)routine, argument);
    if (!thread) {
        return next()->thrd_create(id, routine, argument);
    }
    const int result = next()->thrd_create(id, run_c11_thread, thread);
    if (result != thrd_success) {
        thread_destroy(thread);
    }
    return result;
}

WRAPPER int pthread_cancel(pthread_t id) {
    const int result = next()->pthread_cancel(id);
    if (signals_own_process()) {
        signals_reclaim_tick();
    }
    return result;
}
