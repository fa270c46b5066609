#include "base/progress.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"

#define QUIET_TIME SECOND
#define REFRESH_TIME (200 * MILLISECOND)
#define ERASE_LINE "\r\033[K"

atomic_size_t progress_done;

/* A thread draws the line, so that it also moves during one long call of a library. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t ended;
    pthread_t thread;
    bool is_running;
    const char *action;
    size_t total;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};

static void draw(int64_t elapsed) {
    char share[sizeof " 100%"] = "";
    const size_t done = progress_done;
    if (progress.total > 0 && done <= progress.total) {
        snprintf(share, sizeof share, " %.0f%%", 100.0 * (double)done / (double)progress.total);
    }
    fprintf(stderr, ERASE_LINE "seam: %s%s (%d s)", progress.action, share,
            (int)(elapsed / SECOND));
}

/* Gives false as soon as the work ends. */
static bool wait_for(int64_t time) {
    const int64_t end = clock_now(CLOCK_MONOTONIC) + time;
    const struct timespec deadline = {end / SECOND, end % SECOND};
    while (progress.is_running && pthread_cond_clockwait(&progress.ended, &progress.lock,
                                                         CLOCK_MONOTONIC, &deadline) != ETIMEDOUT) {
    }
    return progress.is_running;
}

static void *keep_drawing(void *unused) {
    const int64_t start = clock_now(CLOCK_MONOTONIC);
    pthread_mutex_lock(&progress.lock);
    if (wait_for(QUIET_TIME)) {
        do {
            draw(clock_now(CLOCK_MONOTONIC) - start);
        } while (wait_for(REFRESH_TIME));
        fputs(ERASE_LINE, stderr);
    }
    pthread_mutex_unlock(&progress.lock);
    return unused;
}

void progress_begin(void) {
    pthread_mutex_lock(&progress.lock);
    if (!progress.is_running && isatty(STDERR_FILENO)) {
        progress.action = "working";
        progress.total = 0;
        progress.is_running = pthread_create(&progress.thread, NULL, keep_drawing, NULL) == 0;
    }
    pthread_mutex_unlock(&progress.lock);
}

void progress_step(const char *action, size_t total) {
    pthread_mutex_lock(&progress.lock);
    progress.action = action;
    progress.total = total;
    progress_advance(0);
    pthread_mutex_unlock(&progress.lock);
}

void progress_end(void) {
    pthread_mutex_lock(&progress.lock);
    const bool was_running = progress.is_running;
    progress.is_running = false;
    pthread_cond_signal(&progress.ended);
    pthread_mutex_unlock(&progress.lock);
    if (was_running) {
        pthread_join(progress.thread, NULL);
    }
}
