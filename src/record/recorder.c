#include "record/recorder.h"

#include <limits.h>
#include <pthread.h>

#include "record/channel.h"
#include "record/definitions.h"
#include "record/modules.h"

static pthread_key_t exit_key;

/* Waits for the last round of destructors, so that the program's own are sampled. */
static void end_thread(void *round) {
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
        pthread_setspecific(exit_key, (void *)((uintptr_t)round + 1));
    } else {
        thread_end();
    }
}

static void begin_thread(Thread *thread, WireOrigin origin) {
    pthread_setspecific(exit_key, (void *)1);
    thread_begin(thread, origin);
}

/* The child has neither timer, and a copy of everything else. */
static void continue_in_child(void) {
    signals_after_fork();
    Thread *thread = thread_current();
    if (thread) {
        thread->routine = 0;
        thread_begin(thread, WIRE_BY_FORK);
    }
}

bool recorder_start(const char *path) {
    if (!channel_open(path) || pthread_key_create(&exit_key, end_thread) != 0) {
        return false;
    }
    Thread *thread = thread_create();
    if (!thread) {
        return false;
    }
    modules_start();
    definitions_start();
    sample_start();
    signals_start(thread_handle_tick);
    pthread_atfork(NULL, NULL, continue_in_child);
    begin_thread(thread, WIRE_BY_EXEC);
    return true;
}

void recorder_adopt_thread(Thread *thread) {
    begin_thread(thread, WIRE_BY_THREAD);
}
