/* Makes a profile of what a killed recording has left. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "assemble/assemble.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "capture/jit_files.h"
#include "capture/shared_memory.h"
#include "session/spool_file.h"
#include "syscall/perf_timer.h"
#include "system/temp_files.h"

typedef struct Replay {
    Capture capture;
    Waits waits;
    SpoolRun run;
    Page last;
} Replay;

Strings spool_list(const char *token) {
    return temp_files_list(environment_temporary_folder(), token, SPOOL_ENDING);
}

void spool_remove(const char *path) {
    OWNED_STRING rest = memory_format("%s" SPOOL_REST_ENDING, path);
    unlink(rest);
    unlink(path);
}

/* A failed write costs only these last records. */
static void write_lane(void *fd, const unsigned char *records, size_t size) {
    (void)!write(*(int *)fd, records, size);
}

/* Gives -1 if the recording that had this shared memory has no spool. */
static int create_rest(const char *shared_path) {
    OWNED_STRING token = temp_files_token_of(shared_path);
    Strings spools = spool_list(token);
    int fd = -1;
    ARRAY_EACH(path, &spools) {
        struct stat status;
        if (fd < 0 && lstat(*path, &status) == 0 && status.st_uid == geteuid()) {
            OWNED_STRING rest = memory_format("%s" SPOOL_REST_ENDING, *path);
            fd = open(rest, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        }
    }
    strings_free(&spools);
    return fd;
}

bool spool_sweep(const char *token, bool waits_for_maker) {
    Strings paths = shared_memory_list(token);
    bool has_spool = false;
    ARRAY_EACH(path, &paths) {
        SharedMemory shared;
        if (!shared_memory_claim(&shared, *path, waits_for_maker)) {
            continue;
        }
        int rest = create_rest(*path);
        if (shared.header) {
            shared_memory_finish(&shared, write_lane, &rest);
        }
        if (rest >= 0) {
            close(rest);
            has_spool = true;
        }
        shared_memory_destroy(&shared);
    }
    strings_free(&paths);
    return has_spool;
}

static const char *add_strings(Profile *profile, StringIds *ids, const char *text, uint32_t count) {
    for (; count > 0; count--, text += strlen(text) + 1) {
        ARRAY_PUSH(ids, profile_add_string(profile, text));
    }
    return text;
}

static void replay_run(Replay *replay, const SpoolRun *run, Recovered *recovered) {
    Profile *profile = &recovered->profile;
    const char *output = (const char *)(run + 1);
    const char *directory = output + strlen(output) + 1;
    const char *labels = add_strings(profile, &profile->recording.command,
                                     directory + strlen(directory) + 1, run->word_count);
    add_strings(profile, &profile->recording.labels, labels, run->label_count);
    recovered->output = memory_format("%s", output);
    recovered->is_in_periods = run->is_in_periods;
    replay->run = *run;

    free(replay->capture.files->sources.directory);
    replay->capture.files->sources.directory = memory_format("%s", directory);
}

static void replay_item(Replay *replay, Section section, const void *item) {
    if (section == SECTION_NODES) {
        const RawNode *node = item;
        samples_push(&replay->capture.samples, node->parent, &node->frame);
    } else if (section == SECTION_SAMPLES) {
        capture_copy_sample(&replay->capture, &replay->capture.samples, *(const RawSample *)item);
    } else if (section == SECTION_TICKS) {
        ARRAY_PUSH(&replay->waits.ticks, *(const int64_t *)item);
    } else {
        const SpoolWait *entry = item;
        *ARRAY_AT(&replay->waits.all, entry->index) = entry->wait;
    }
}

static void replay_page(Replay *replay, const Page *page, Recovered *recovered) {
    static const size_t item_sizes[SECTION_COUNT] = {[SECTION_NODES] = sizeof(RawNode),
                                                     [SECTION_SAMPLES] = sizeof(RawSample),
                                                     [SECTION_TICKS] = sizeof(int64_t),
                                                     [SECTION_WAITS] = sizeof(SpoolWait)};
    const unsigned char *next = (const unsigned char *)(page + 1);
    if (page->sizes[SECTION_RUN] > 0) {
        replay_run(replay, (const SpoolRun *)next, recovered);
    }
    next += page->sizes[SECTION_RUN];
    replay->last = *page;
    replay->capture.replayed_tick = page->tick;
    capture_add_records(&replay->capture, next, page->sizes[SECTION_RECORDS]);
    next += page->sizes[SECTION_RECORDS];
    for (Section section = SECTION_NODES; section < SECTION_COUNT; section++) {
        for (const unsigned char *end = next + page->sizes[section]; next < end;
             next += item_sizes[section]) {
            replay_item(replay, section, next);
        }
    }
    replay->capture.period.cut_samples = page->cut_samples;
    replay->capture.period.broken_samples = page->broken_samples;
}

/* Zero unless a whole page starts here. A kill or a power cut can leave part of one. */
static size_t measure_page(const Page *page, size_t room) {
    size_t size = sizeof *page;
    for (Section section = 0; section < SECTION_COUNT && size <= room; section++) {
        size += MIN(page->sizes[section], room);
    }
    return size <= room && page->checksum == spool_checksum(page, size) ? size : 0;
}

/* By its descriptor, since the name may be another file's by now. */
static bool read_claimed(int fd, Bytes *contents, Error *error) {
    OWNED_STRING path = memory_format("/proc/self/fd/%d", fd);
    return file_read(path, SIZE_MAX, contents, error);
}

static bool replay_pages(Replay *replay, int fd, Recovered *recovered, Error *error) {
    Bytes contents = {0};
    if (!read_claimed(fd, &contents, error)) {
        return false;
    }
    const Page *first = (const Page *)contents.items;
    const bool is_foreign =
        contents.count >= sizeof *first && first->layout && first->layout != spool_layout();
    for (size_t offset = 0, size = !is_foreign; size > 0; offset += size) {
        const Page *page = (const Page *)(contents.items + offset);
        size = measure_page(page, contents.count - offset);
        if (size > 0) {
            replay_page(replay, page, recovered);
        }
    }
    ARRAY_FREE(&contents);
    return !is_foreign || FAIL(error, "another version of Seam wrote it");
}

static void replay_rest(Replay *replay, const char *spool) {
    OWNED_STRING path = memory_format("%s" SPOOL_REST_ENDING, spool);
    const int fd = temp_files_claim(path, false);
    Bytes records = {0};
    Error ignored;
    if (fd >= 0 && read_claimed(fd, &records, &ignored)) {
        capture_add_records(&replay->capture, (const unsigned char *)records.items, records.count);
    }
    if (fd >= 0) {
        close(fd);
    }
    ARRAY_FREE(&records);
}

/* Returns the last moment that anything is known of. */
static int64_t find_last_time(Replay *replay) {
    const Waits *waits = &replay->waits;
    const int64_t last_tick = waits->ticks.count > 0 ? *ARRAY_LAST(&waits->ticks) : 0;
    int64_t end = replay->last.time;
    ARRAY_EACH(wait, &waits->all) {
        wait->last = wait->last == STILL_WAITING ? last_tick : wait->last;
        capture_note_alive(&replay->capture, wait->thread, wait->last);
    }
    INTERNER_EACH(id, &replay->capture.processes.threads) {
        const RawThread *thread = interner_at(&replay->capture.processes.threads, id);

        end = MAX(end, thread->last_seen);
    }
    return end;
}

static void describe_run(Replay *replay, Recording *recording) {
    recording->start_time = replay->run.start_time;
    recording->duration = find_last_time(replay) - replay->run.start;
    recording->requested_rate = replay->run.rate;
    recording->lost_samples = MAX(replay->last.lost_samples, 0);
    recording->lost_time = MAX(replay->last.lost_time, 0);
    recording->is_unfinished = true;
    replay->capture.period.allocations.is_wanted = replay->run.with_allocations;
    replay->capture.period.allocations.has_lost_records = replay->last.lost_allocations > 0;
    capture_warn(&replay->capture, "The recording was cut off before the program's end was seen. "
                                   "This is what it had gathered until then.");
}

/* The scripts were read only now, which may be long after they ran. */
static void distrust_later_sources(Sources *sources, int64_t end_time) {
    INTERNER_EACH(id, &sources->by_key) {
        Source *source = interner_at(&sources->by_key, id);
        source->is_stale = source->modified > end_time;
    }
}

static void assemble(Replay *replay, const SeamAdapter *const *adapters, Profile *profile) {
    const SpoolRun *run = &replay->run;
    const TickClock clock = {run->first_tick, run->first_time,
                             (double)(replay->last.time - run->first_time) /
                                 (double)(replay->last.tick - run->first_tick + 1)};
    JitFiles jit_files;
    jit_files_init(&jit_files);
    jit_files_finish(&jit_files, &replay->capture, &clock);
    describe_run(replay, &profile->recording);
    distrust_later_sources(&replay->capture.files->sources,
                           run->start_time + profile->recording.duration);
    assemble_profile(&replay->capture,
                     &(AssembleOptions){.adapters = adapters,
                                        .start = run->start,
                                        .is_command_a_script = run->is_command_a_script,
                                        .period = perf_timer_period(run->rate),
                                        .tick_length = clock.tick_length,
                                        .with_source = run->with_source,
                                        .waits = run->is_by_wall ? &replay->waits : NULL,
                                        .is_wall_assumed = run->is_wall_assumed},
                     profile);
}

bool spool_read(const char *path, int fd, const SeamAdapter *const *adapters, Recovered *recovered,
                Error *error) {
    Replay replay = {0};
    *recovered = (Recovered){0};
    unsetenv("DEBUGINFOD_URLS");
    profile_init(&recovered->profile);
    capture_init(&replay.capture);
    const bool is_read = replay_pages(&replay, fd, recovered, error);
    if (recovered->output) {
        replay_rest(&replay, path);
        assemble(&replay, adapters, &recovered->profile);
    }
    capture_free(&replay.capture);
    ARRAY_FREE(&replay.waits.ticks);
    ARRAY_FREE(&replay.waits.all);
    return is_read || FAIL(error, "cannot recover %s: %s", path, error->message);
}
