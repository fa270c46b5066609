#include "analysis/timeline.h"

#include "base/clock.h"
#include "base/memory.h"

/* By StackId: its frame's place in a walk of the tree that takes parents first. */
static uint32_t *rank_stacks(const Profile *profile, const Frames *frames) {
    const uint32_t count = frames_count(frames);
    uint32_t *sizes = memory_allocate(count + 1, sizeof *sizes);
    uint32_t *places = memory_allocate(count + 1, sizeof *places);
    uint32_t *ranks = memory_allocate(profile->stacks.count, sizeof *ranks);
    for (uint32_t frame = count; frame > 0; frame--) {
        /* For now a place counts from the parent's, and a size is without the frame itself. */
        uint32_t *siblings = &sizes[frames_at(frames, frame)->parent];
        places[frame] = *siblings + 1;
        *siblings += sizes[frame] + 1;
    }
    for (uint32_t frame = 1; frame <= count; frame++) {
        places[frame] += places[frames_at(frames, frame)->parent];
    }
    for (StackId id = 1; id < profile->stacks.count; id++) {
        ranks[id] = places[frames->of_stack[id]];
    }
    free(sizes);
    free(places);
    return ranks;
}

static int compare_entries(const void *left, const void *right, void *context) {
    const uint32_t *ranks = context;
    const Entry *a = left;
    const Entry *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time)
                              : COMPARE(ranks[a->stack], ranks[b->stack]);
}

Timeline timeline_compute(const Selection *selection, FrameDetail detail) {
    const Profile *profile = selection->profile;
    Timeline timeline = {.frames = frames_compute(selection, detail),
                         .tracks = memory_allocate(profile->threads.count, sizeof(Track)),
                         .track_count = profile->threads.count};
    ARRAY_EACH(entry, &selection->dataset->entries) {
        Entry selected = *entry;
        selected.value = selection_value(selection, entry);
        if (selected.value > 0) {
            ARRAY_PUSH(&timeline.tracks[entry->thread], selected);
        }
    }
    uint32_t *ranks = rank_stacks(profile, &timeline.frames);
    for (ThreadId thread = 1; thread < timeline.track_count; thread++) {
        ARRAY_SORT(&timeline.tracks[thread], compare_entries, ranks);
    }
    free(ranks);
    return timeline;
}

void timeline_free(Timeline *timeline) {
    for (ThreadId thread = 0; thread < timeline->track_count; thread++) {
        ARRAY_FREE(&timeline->tracks[thread]);
    }
    free(timeline->tracks);
    frames_free(&timeline->frames);
}

bool timeline_keeps(const Selection *selection, const Moment *moment) {
    const Filter *filter = &selection->filter;
    return (!selection->has_thread || !moment->thread || selection->has_thread[moment->thread]) &&
           moment->time >= filter->from && (!filter->to || moment->time < filter->to);
}

char *timeline_thread_name(const Profile *profile, ThreadId thread) {
    const ProfileThread *row = &profile->threads.items[thread];
    return row->name  ? memory_format("%s", profile_string(profile, row->name))
           : row->tid ? memory_format("thread %u", row->tid)
                      : memory_format("all");
}

char *timeline_process_name(const Profile *profile, ThreadId thread) {
    const StringId name = profile->threads.items[thread].kernel_name;
    return name ? memory_format("%s", profile_string(profile, name))
                : timeline_thread_name(profile, thread);
}

ThreadId *timeline_main_threads(const Profile *profile) {
    Interner by_pid = INTERNER_OF(ThreadId);
    ThreadId *mains = memory_allocate(profile->threads.count, sizeof *mains);
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const ProfileThread *thread = &profile->threads.items[id];
        ThreadId *main = interner_put(&by_pid, &thread->pid, sizeof thread->pid);
        *main = !*main || thread_is_first_of_process(thread) ? id : *main;
    }
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const uint32_t pid = profile->threads.items[id].pid;
        mains[id] = *(const ThreadId *)interner_put(&by_pid, &pid, sizeof pid);
    }
    interner_free(&by_pid);
    return mains;
}

StringId *timeline_arguments(const Profile *profile) {
    Interner by_pid = INTERNER_OF(StringId);
    StringId *arguments = memory_allocate(profile->threads.count, sizeof *arguments);
    ARRAY_EACH(process, &profile->processes)
        *(StringId *)interner_put(&by_pid, &process->pid, sizeof process->pid) = process->arguments;
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const uint32_t pid = profile->threads.items[id].pid;
        arguments[id] = *(const StringId *)interner_put(&by_pid, &pid, sizeof pid);
    }
    interner_free(&by_pid);
    return arguments;
}

/* By ThreadId: the time of its last entry. */
static int64_t *find_last_times(const Profile *profile) {
    int64_t *times = memory_allocate(profile->threads.count, sizeof *times);
    ARRAY_EACH(dataset, &profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries) {
            if (entry->time > times[entry->thread]) {
                times[entry->thread] = entry->time;
            }
        }
    }
    return times;
}

/* An entry's time is rounded to a microsecond, and a process's is not. */
static bool has_ended_by(const Process *process, int64_t time) {
    return time > process->start && time - process->start - MICROSECOND > process->duration;
}

uint32_t *timeline_processes(const Profile *profile) {
    Interner first_by_pid = INTERNER_OF(uint32_t);
    uint32_t *next_with_pid = memory_allocate(profile->processes.count + 1, sizeof(uint32_t));
    for (uint32_t row = profile->processes.count; row > 0; row--) {
        uint32_t *first =
            interner_put(&first_by_pid, &profile->processes.items[row - 1].pid, sizeof(uint32_t));
        next_with_pid[row] = *first;
        *first = row;
    }
    int64_t *last_times = find_last_times(profile);
    uint32_t *rows = memory_allocate(profile->threads.count, sizeof *rows);
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        uint32_t row = *(const uint32_t *)interner_put(
            &first_by_pid, &profile->threads.items[id].pid, sizeof(uint32_t));
        while (next_with_pid[row] &&
               has_ended_by(&profile->processes.items[row - 1], last_times[id])) {
            row = next_with_pid[row];
        }
        rows[id] = row;
    }
    free(last_times);
    free(next_with_pid);
    interner_free(&first_by_pid);
    return rows;
}
