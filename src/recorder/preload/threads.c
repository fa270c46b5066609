/* Wrappers that start sampling on each new thread, and keep it going when one is cancelled. */
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/channel.h"
#include "record/recorder.h"

/* NULL if the thread is to run unsampled. */
static Thread *prepare(uintptr_t routine, void *argument) {
    Thread *thread =
        preload_start() && channel_is_open() && signals_own_process() ? thread_create() : NULL;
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
