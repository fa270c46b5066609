#include "capture/symbolizer.h"

#include <sched.h>
#include <signal.h>

#include "base/clock.h"
#include "base/interruption.h"
#include "base/progress.h"
#include "system/system_load.h"

#define WORK_SLICE MILLISECOND
#define LONGEST_REST (100 * MILLISECOND)
#define INTERRUPTION_POLL (20 * MILLISECOND)

enum { REST_PER_WORK = 7 };

Lookup lookup_of(Image *image, uint64_t address, uint64_t function_offset) {
    return (Lookup){image, address,
                    function_offset == WIRE_NO_FUNCTION ? 0 : address - function_offset};
}

static Resolution *find_resolution(Lookup lookup) {
    const uint64_t key[] = {lookup.address, lookup.function_start};
    return interner_put(&lookup.image->resolutions, key, sizeof key);
}

static Resolution look_up(Lookup lookup) {
    Resolution resolution = {.is_known = true};
    image_load(lookup.image);
    Binary *binary = lookup.image->binary;
    if (binary) {
        binary_resolve(binary, lookup.address, lookup.function_start, &resolution.frames);
        resolution.problem = binary_problem(binary);
    }
    return resolution;
}

static struct timespec deadline_after(int64_t time) {
    const int64_t end = clock_now(CLOCK_MONOTONIC) + time;
    return (struct timespec){end / SECOND, end % SECOND};
}

/* Returns false once the deadline has passed. */
static bool await_change(Symbolizer *symbolizer, const struct timespec *deadline) {
    return pthread_cond_clockwait(&symbolizer->changed, &symbolizer->lock, CLOCK_MONOTONIC,
                                  deadline) == 0;
}

/* ---- On the thread, which holds the lock except during a look-up ---- */

/* A file that is not loaded may yet be overwritten, and a fork would have to load it again. */
static bool is_urgent(const Symbolizer *symbolizer) {
    return symbolizer->pace >= PACE_FINISHING || symbolizer->pending_loads > 0;
}

/* Returns false if there will be no more work. */
static bool await_request(Symbolizer *symbolizer) {
    for (;;) {
        const bool has_work = symbolizer->done_count < symbolizer->queue.count;
        if (symbolizer->pace >= PACE_FINISHING) {
            return has_work && symbolizer->pace == PACE_FINISHING;
        }
        if (has_work && (symbolizer->pace == PACE_BACKGROUND || is_urgent(symbolizer))) {
            return true;
        }
        pthread_cond_wait(&symbolizer->changed, &symbolizer->lock);
    }
}

static void serve_request(Symbolizer *symbolizer) {
    const Request request = symbolizer->queue.items[symbolizer->done_count];
    symbolizer->is_busy = true;
    pthread_mutex_unlock(&symbolizer->lock);
    Resolution resolution = look_up(request.lookup);
    pthread_mutex_lock(&symbolizer->lock);
    symbolizer->is_busy = false;
    if (symbolizer->pace == PACE_STOPPED) {
        ARRAY_FREE(&resolution.frames);
        return;
    }
    *request.resolution = resolution;
    symbolizer->done_count++;
    symbolizer->pending_loads -= request.loads_image;
}

/*
 * The thread rests while all processors are busy. A low priority would do the same, but only root
 * could raise it again, and on a busy machine the end of the recording would wait for minutes.
 */
static void give_way(Symbolizer *symbolizer, int64_t worked) {
    if (is_urgent(symbolizer) || !system_load_is_over_capacity()) {
        return;
    }
    const int64_t rest = REST_PER_WORK * worked;
    const struct timespec deadline = deadline_after(rest < LONGEST_REST ? rest : LONGEST_REST);
    while (!is_urgent(symbolizer) && await_change(symbolizer, &deadline)) {
    }
}

static void *serve_all(void *argument) {
    Symbolizer *symbolizer = argument;
    sigset_t stop; /* the main thread may have a terminal to put right first */
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    /* So that waking never takes a processor from the program. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    pthread_mutex_lock(&symbolizer->lock);
    for (int64_t slice_start = 0; await_request(symbolizer);) {
        serve_request(symbolizer);
        const int64_t worked = clock_now(CLOCK_THREAD_CPUTIME_ID) - slice_start;
        if (worked >= WORK_SLICE) {
            give_way(symbolizer, worked);
            slice_start += worked;
        }
    }
    pthread_mutex_unlock(&symbolizer->lock);
    return NULL;
}

/* ---- On the collector's thread ---- */

void symbolizer_init(Symbolizer *symbolizer) {
    *symbolizer =
        (Symbolizer){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
}

void symbolizer_request(Symbolizer *symbolizer, Lookup lookup) {
    const uint32_t known = interner_count(&lookup.image->resolutions);
    const Request request = {lookup, find_resolution(lookup),
                             .loads_image = !lookup.image->is_requested};
    if (interner_count(&lookup.image->resolutions) == known || symbolizer->is_finished) {
        return;
    }
    lookup.image->is_requested = true;
    pthread_mutex_lock(&symbolizer->lock);
    const bool needs_waking =
        request.loads_image || symbolizer->done_count == symbolizer->queue.count;
    ARRAY_PUSH(&symbolizer->queue, request);
    symbolizer->pending_loads += request.loads_image;
    pthread_mutex_unlock(&symbolizer->lock);
    if (needs_waking) {
        pthread_cond_signal(&symbolizer->changed);
    }
    if (!symbolizer->has_thread) {
        symbolizer->has_thread =
            pthread_create(&symbolizer->thread, NULL, serve_all, symbolizer) == 0;
    }
}

/* Returns whether the thread has nothing in hand and no image left to load. */
static bool set_pace(Symbolizer *symbolizer, SymbolizerPace pace) {
    pthread_mutex_lock(&symbolizer->lock);
    symbolizer->pace = pace;
    const bool is_idle = !symbolizer->is_busy && symbolizer->pending_loads == 0;
    pthread_mutex_unlock(&symbolizer->lock);
    pthread_cond_signal(&symbolizer->changed);
    return is_idle || !symbolizer->has_thread;
}

bool symbolizer_pause(Symbolizer *symbolizer) {
    return set_pace(symbolizer, PACE_PAUSED);
}

void symbolizer_resume(Symbolizer *symbolizer) {
    set_pace(symbolizer, PACE_BACKGROUND);
}

void symbolizer_disown(Symbolizer *symbolizer) {
    symbolizer->is_finished = true;
}

void symbolizer_forget(Symbolizer *symbolizer) {
    pthread_mutex_lock(&symbolizer->lock);
    const Request *first_pending = symbolizer->queue.items + symbolizer->done_count;
    ARRAY_KEEP_IF(request, &symbolizer->queue,
                  request >= first_pending && image_keeps_resolutions(request->lookup.image));
    symbolizer->done_count = 0;
    pthread_mutex_unlock(&symbolizer->lock);
}

/* Returns whether the thread has ended. */
static bool await_thread(Symbolizer *symbolizer) {
    const struct timespec deadline = deadline_after(INTERRUPTION_POLL);
    pthread_mutex_lock(&symbolizer->lock);
    progress_advance(symbolizer->done_count);
    pthread_mutex_unlock(&symbolizer->lock);
    return pthread_clockjoin_np(symbolizer->thread, NULL, CLOCK_MONOTONIC, &deadline) == 0;
}

void symbolizer_finish(Symbolizer *symbolizer) {
    const bool is_running = symbolizer->has_thread && !symbolizer->is_finished;
    symbolizer->is_finished = true;
    if (!is_running) {
        return;
    }
    progress_step("looking up names", symbolizer->queue.count);
    set_pace(symbolizer, PACE_FINISHING);
    while (!interruption_has_come()) {
        if (await_thread(symbolizer)) {
            return;
        }
    }
    /* It may be in the middle of a download or of a huge unit, which nothing can cut short. */
    set_pace(symbolizer, PACE_STOPPED);
    symbolizer->is_abandoned = !await_thread(symbolizer);
    if (symbolizer->is_abandoned) {
        pthread_detach(symbolizer->thread);
    }
}

const Resolution *symbolizer_resolve(Lookup lookup) {
    Resolution *resolution = find_resolution(lookup);
    if (!resolution->is_known && !interruption_has_come()) {
        *resolution = look_up(lookup);
    }
    return resolution;
}

bool symbolizer_free(Symbolizer *symbolizer) {
    if (symbolizer->has_thread && !symbolizer->is_finished) {
        set_pace(symbolizer, PACE_STOPPED);
        pthread_join(symbolizer->thread, NULL);
    }
    if (!symbolizer->is_abandoned) {
        ARRAY_FREE(&symbolizer->queue);
    }
    return !symbolizer->is_abandoned;
}
