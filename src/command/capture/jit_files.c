#include "capture/jit_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "capture/perf_map.h"

#define LARGEST_FILE ((size_t)2 << 30)
#define LONGEST_PAUSE SECOND /* between searches for a file that may never come */

typedef struct JitFile {
    char *path; /* NULL until it is found */
    int fd;
} JitFile;

typedef struct JitWatch {
    RawProcess *process;
    uid_t user; /* whose files are believed, beside ours */
    JitFile map;
    JitFile dump;
    MapGrowths growths;
    char *directory; /* the last working directory that it was seen in */
    int64_t next_search;
    bool has_ended;
} JitWatch;

void jit_files_init(JitFiles *files) {
    *files = (JitFiles){.watches = INTERNER_OF(JitWatch)};
}

/* On CLOCK_MONOTONIC. */
static int64_t time_of_change(const struct stat *status) {
    return clock_nanoseconds(status->st_mtim) - clock_now(CLOCK_REALTIME) +
           clock_now(CLOCK_MONOTONIC);
}

/* Anyone can write to /tmp, and an earlier process with this pid may have left its file there. */
static void try_file(const JitWatch *watch, JitFile *file, const char *path, Capture *capture) {
    enum { COARSE_CLOCK_SLACK = 20 * MILLISECOND };
    struct stat status;
    const int fd =
        file->path ? -1 : root_open_file(watch->process->root, path, O_NOFOLLOW, &status);
    if (fd < 0) {
        return;
    }
    const bool is_fresh = time_of_change(&status) + COARSE_CLOCK_SLACK >= watch->process->wire.time;
    if (is_fresh && (status.st_uid == geteuid() || status.st_uid == watch->user)) {
        *file = (JitFile){memory_format("%s", path), fd};
        return;
    }
    if (is_fresh) {
        capture_warn(capture, "%s belongs to another user, so it was not read.", path);
    }
    close(fd);
}

/* A dump can be anywhere. Its writer maps it, which is how perf finds it too. */
static void search_mappings(JitWatch *watch, const char *name, Capture *capture) {
    OWNED_STRING path = memory_format("/proc/%d/maps", watch->process->wire.pid);
    OWNED_STRING line = NULL;
    size_t capacity = 0;
    FILE *maps = fopen(path, "re");
    while (maps && !watch->dump.path && getline(&line, &capacity, maps) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (strchr(line, '/') && strcmp(path_base(line), name) == 0) {
            try_file(watch, &watch->dump, strchr(line, '/'), capture);
        }
    }
    if (maps) {
        fclose(maps);
    }
}

static void search(JitWatch *watch, bool is_alive, Capture *capture) {
    const int pid = watch->process->own_pid ? watch->process->own_pid : watch->process->wire.pid;
    OWNED_STRING map = memory_format("/tmp/perf-%d.map", pid);
    OWNED_STRING name = memory_format("jit-%d.dump", pid);
    try_file(watch, &watch->map, map, capture);
    if (is_alive && !watch->dump.path) {
        free(watch->directory);
        watch->directory = root_read_link(watch->process->wire.pid, "cwd");
        search_mappings(watch, name, capture);
    }
    const char *directories[] = {watch->directory, capture->files->sources.directory, "/tmp"};
    for (size_t i = watch->directory ? 0 : 1; i < COUNT_OF(directories); i++) {
        OWNED_STRING path = path_join(directories[i], name);
        try_file(watch, &watch->dump, path, capture);
    }
}

static void note_growth(JitWatch *watch) {
    struct stat status;
    const size_t known = watch->growths.count ? ARRAY_LAST(&watch->growths)->size : 0;
    if (watch->map.path && fstat(watch->map.fd, &status) == 0 && (size_t)status.st_size > known) {
        ARRAY_PUSH(&watch->growths, (MapGrowth){(size_t)status.st_size, time_of_change(&status)});
    }
}

/*
 * Root may follow another user's process, whose word on its own code is as good. This is asked
 * once, and not in a recovery, because the pid may be anyone's later.
 */
static uid_t user_of(const RawProcess *process, const Capture *capture) {
    OWNED_STRING path = memory_format("/proc/%d", process->wire.pid);
    struct stat status;
    const bool may_differ = geteuid() == 0 && !capture->replayed_tick;
    return may_differ && stat(path, &status) == 0 ? status.st_uid : geteuid();
}

/* A forked child runs its parent's code, so the parent's files count too. */
static void watch_process(JitFiles *files, const Capture *capture, RawProcess *process) {
    for (; process && process->wire.pid > 0;
         process = capture_process(capture, process->wire.forked_from)) {
        JitWatch *watch = interner_put(&files->watches, &process->wire.id, sizeof(WireId));
        if (watch->process) {
            return;
        }
        watch->process = process;
        watch->user = user_of(process, capture);
        ARRAY_PUSH(&files->living, watch);
    }
}

static void add_watches(JitFiles *files, Capture *capture) {
    WireIds *threads = &capture->processes.threads_in_unknown_code;
    size_t undescribed = 0;
    ARRAY_EACH(thread, threads) {
        RawProcess *process = capture_process_of(capture, *thread);
        watch_process(files, capture, process);
        if (!process) {
            threads->items[undescribed++] = *thread;
        }
    }
    threads->count = undescribed;
}

static void poll_watches(JitFiles *files, Capture *capture, bool is_last) {
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    size_t kept = 0;
    add_watches(files, capture);
    ARRAY_EACH(living, &files->living) {
        JitWatch *watch = *living;
        const bool is_alive = kill(watch->process->wire.pid, 0) == 0;
        if (is_last || !is_alive || now >= watch->next_search) {
            const int64_t pause = (now - watch->process->wire.time) / 4;
            watch->next_search = now + (pause < LONGEST_PAUSE ? pause : LONGEST_PAUSE);
            search(watch, is_alive, capture);
        }
        note_growth(watch);
        watch->has_ended = !is_alive;
        if (is_alive) {
            files->living.items[kept++] = watch;
        }
    }
    files->living.count = kept;
}

void jit_files_poll(JitFiles *files, Capture *capture) {
    poll_watches(files, capture, false);
}

static void read_file(JitWatch *watch, JitFile *file, Capture *capture, const TickClock *clock) {
    OWNED_STRING opened = memory_format("/proc/self/fd/%d", file->fd);
    CodeEvents *events = &watch->process->code_events;
    Bytes contents = {0};
    Error error;
    if (!file_read(opened, LARGEST_FILE, &contents, &error)) {
        capture_warn(capture, "%s was left out: it is over %zu GiB, or cannot be read.", file->path,
                     LARGEST_FILE >> 30);
    } else if (!(file == &watch->map ? perf_map_read(&contents, &watch->growths,
                                                     &capture->definitions.code, events, &error)
                                     : jitdump_read(&contents, clock, &capture->definitions.code,
                                                    events, &error))) {
        capture_warn(capture, "%s %s. What is whole in it was used.", file->path, error.message);
    }
    ARRAY_PUSH(&capture->definitions.code.files, contents.items);
}

static void free_watch(JitWatch *watch) {
    JitFile *both[] = {&watch->map, &watch->dump};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (both[i]->path) {
            close(both[i]->fd);
            free(both[i]->path);
        }
    }
    ARRAY_FREE(&watch->growths);
    free(watch->directory);
}

void jit_files_forget(JitFiles *files, const Capture *capture) {
    Interner old = files->watches;
    files->watches = INTERNER_OF(JitWatch);
    files->living.count = 0;
    INTERNER_EACH(id, &old) {
        JitWatch *watch = interner_at(&old, id);
        watch->process =
            interner_get(&capture->processes.all, interner_key(&old, id), sizeof(WireId));
        if (!watch->process) {
            free_watch(watch);
            continue;
        }
        JitWatch *moved = interner_put(&files->watches, interner_key(&old, id), sizeof(WireId));
        *moved = *watch;
        if (!moved->has_ended) {
            ARRAY_PUSH(&files->living, moved);
        }
    }
    interner_free(&old);
}

void jit_files_finish(JitFiles *files, Capture *capture, const TickClock *clock) {
    poll_watches(files, capture, true);
    INTERNER_EACH(id, &files->watches) {
        JitWatch *watch = interner_at(&files->watches, id);
        if (watch->map.path) {
            read_file(watch, &watch->map, capture, clock);
        }
        if (watch->dump.path) {
            read_file(watch, &watch->dump, capture, clock);
        }
        free_watch(watch);
    }
    interner_free(&files->watches);
    ARRAY_FREE(&files->living);
}
