/*
 * The wall clock. At each tick it asks the kernel which threads are blocked, and gets the stack of
 * each that has newly become so. It sends no signal, so no call is cut short.
 */
#pragma once

#include "remote/unwinder.h"
#include "system/proc_thread.h"

typedef struct Watched {
    WireId thread;
    WireId process;
    TaskFiles files;
    Progress progress;
    size_t wait;        /* its index plus one, while the thread is blocked */
    int64_t next_walk;  /* when to try again for that wait's stack */
    int64_t next_check; /* when to look for the marks of a background job */
    bool is_background;
} Watched;

typedef struct Watcher {
    Capture *capture;
    WireHeader *header;
    Remote *remote;
    int64_t period;
    ARRAY(Watched) threads;
    size_t request_count;
    Waits waits;

    /* Of Seam's own thread, at the last tick. */
    TaskFiles own_files;
    Progress own_progress;
    int64_t last_tick;
} Watcher;

void watcher_init(Watcher *watcher, Capture *capture, WireHeader *header, Remote *remote);
void watcher_free(Watcher *watcher);

/* `now` is from before the last drain, so that every thread that is older is known. */
void watcher_tick(Watcher *watcher, int64_t now);

/* Forgets the ticks so far, and the waits that are over. */
void watcher_forget(Watcher *watcher);
