/* A failure here is only reported: it stops neither the program nor its recording. */
#include "cli/rotation.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/period_name.h"
#include "formats/load/load.h"

char *rotation_path(const Rotation *rotation, Session *session) {
    return rotation->period ? period_name(rotation->output, session_period(session).start_time)
                            : memory_format("%s", rotation->output);
}

static bool write_period(Profile *profile, void *path) {
    Error error;
    const bool is_saved = profile_save(profile, path, &error);
    if (!is_saved) {
        command_say("%s; that period is lost", error.message);
    }
    return is_saved;
}

/* Returns whether it has ended. */
static bool reap(pid_t *pid, int flags, int *status) {
    *status = 0;
    if (!*pid || waitpid(*pid, status, flags) == 0) {
        return false;
    }
    *pid = 0;
    return true;
}

static void await_writer(Rotation *rotation, int flags) {
    int status = 0;
    if (!reap(&rotation->writer, flags, &status)) {
        return;
    }
    if (WIFSIGNALED(status)) {
        command_say("the process that was writing %s died: %s", rotation->writing,
                    strsignal(WTERMSIG(status)));
    }
    if (status == 0) {
        ARRAY_PUSH(&rotation->files, rotation->writing);
    } else {
        free(rotation->writing);
    }
}

/* The shell gets the path and the address as parameters, so nothing in them is ever run. */
static void start_handler(Rotation *rotation, const char *path) {
    OWNED_STRING upload = memory_format("/proc/%d/exe upload --url \"$1\" \"$2\"; ", getpid());
    OWNED_STRING script = memory_format("%sshift; %s \"$@\"", rotation->store ? upload : "",
                                        rotation->command ? rotation->command : ":");
    char *store = (char *)(rotation->store ? rotation->store : "");
    OWNED_STRING operand = memory_format("%s%s", path[0] == '-' ? "./" : "", path);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const int cause =
        posix_spawn(&rotation->handler, "/bin/sh", &actions, &attributes,
                    (char *[]){"sh", "-c", script, "sh", store, operand, NULL}, environ);
    if (cause != 0) {
        rotation->handler = 0;
        command_say("cannot run --on-profile for %s: %s", path, strerror(cause));
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
}

/* One runs at a time, so a store that is slow gets no more than that. */
static void hand_on(Rotation *rotation, int flags) {
    int status = 0;
    if (reap(&rotation->handler, flags, &status) && status != 0) {
        command_say("--on-profile failed for %s: %s %d",
                    rotation->files.items[rotation->handed_on - 1],
                    WIFSIGNALED(status) ? "signal" : "status",
                    WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    }
    while (!rotation->handler && rotation->handed_on < rotation->files.count) {
        const char *path = rotation->files.items[rotation->handed_on++];
        if (rotation->command || rotation->store) {
            start_handler(rotation, path);
        }
    }
}

/* Past --keep, the oldest go, but for one that the command is working on. */
static void prune(Rotation *rotation) {
    Strings *files = &rotation->files;
    const size_t keep = (size_t)rotation->keep;
    const size_t busy = rotation->handler ? rotation->handed_on - 1 : SIZE_MAX;
    const size_t handed_on = rotation->handed_on;
    size_t left = 0;
    for (size_t i = 0; i < files->count; i++) {
        char *path = files->items[i];
        if (i == busy || (keep ? i + keep >= files->count : i >= handed_on)) {
            files->items[left++] = path;
            continue;
        }
        if (keep && unlink(path) == 0 && i >= handed_on) {
            command_say("%s is too slow, and --keep has deleted %s before its turn",
                        rotation->command ? "--on-profile" : "--upload", path);
        }
        rotation->handed_on -= i < handed_on;
        free(path);
    }
    files->count = left;
}

static void end_period(Rotation *rotation, Session *session, int64_t now) {
    char *path = rotation_path(rotation, session);
    rotation->writer = session_snapshot(session, SNAPSHOT_END_OF_PERIOD, write_period, path);
    if (!rotation->writer) {
        free(path);
        return;
    }
    rotation->writing = path;
    /* Periods keep to their beat, unless one has run far over. */
    const bool is_far_over = now - rotation->due > rotation->period / 2;
    rotation->due = (is_far_over ? now : rotation->due) + rotation->period;
}

void rotation_step(Rotation *rotation, Session *session) {
    if (!rotation->period) {
        return;
    }
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    if (!rotation->due) {
        rotation->due = session_period(session).start + rotation->period;
    }
    if (rotation->writer || rotation->handler) {
        await_writer(rotation, WNOHANG);
        hand_on(rotation, WNOHANG);
        prune(rotation);
    }
    if (now >= rotation->due && !rotation->writer) {
        end_period(rotation, session, now);
    }
}

void rotation_finish(Rotation *rotation, const char *last) {
    signal(SIGCHLD, SIG_DFL); /* or the statuses would be thrown away */
    await_writer(rotation, 0);
    if (last) {
        ARRAY_PUSH(&rotation->files, memory_format("%s", last));
    }
    do {
        hand_on(rotation, 0);
    } while (rotation->handler);
    prune(rotation);
    strings_free(&rotation->files);
}
