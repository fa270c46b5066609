/* What a selection holds, thread by thread and in the order that it happened. */
#pragma once

#include "analysis/frames.h"

/* Entries that have some of the selected metric, with that as their value. */
typedef ARRAY(Entry) Track;

typedef struct Timeline {
    Frames frames;
    Track *tracks; /* by ThreadId */
    size_t track_count;
} Timeline;

/* Entries that have no time come in the order of the call tree, as in a flame graph. */
Timeline timeline_compute(const Selection *selection, FrameDetail detail);
void timeline_free(Timeline *timeline);

/* Whether the filter keeps a phase or a gauge's value. */
bool timeline_keeps(const Selection *selection, const Moment *moment);

/* Imported threads may have no ids, and viewers would take them for one. */
static inline uint32_t timeline_tid(const Profile *profile, ThreadId thread) {
    return profile->threads.items[thread].tid ? profile->threads.items[thread].tid : thread;
}

/* A thread's name, or else its id. The caller frees it. */
char *timeline_thread_name(const Profile *profile, ThreadId thread);

/* The same for a process, given its main thread. */
char *timeline_process_name(const Profile *profile, ThreadId thread);

/* By ThreadId: the last row of its process's main thread, or else its first. Free the result. */
ThreadId *timeline_main_threads(const Profile *profile);

/* By ThreadId: the command line of its process's last program, or zero. Free the result. */
StringId *timeline_arguments(const Profile *profile);

/*
 * By ThreadId: the index plus one of its row in Profile.processes, or zero. Programs that follow
 * one another by exec share a pid, so the times of its entries decide. Free the result.
 */
uint32_t *timeline_processes(const Profile *profile);
