#include "attach/unrecorded_programs.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "capture/encode.h"
#include "system/program_file.h"
#include "system/running_process.h"

/* An exec that has not happened by then has failed. */
#define LONGEST_EXEC (10 * SECOND)

/* NULL where there is nothing to sample. */
static const char *describe(unsigned obstacle) {
    static const char *const phrases[OBSTACLE_COUNT] = {
        [OBSTACLE_STATIC] = "is statically linked",
        [OBSTACLE_OTHER_LIBC] = "is not linked with glibc",
        [OBSTACLE_OLD_GLIBC] = "uses a glibc older than 2.35",
        [OBSTACLE_OTHER_PROCESSOR] = "is 32-bit or built for another processor",
        [OBSTACLE_SETUID] = "is setuid",
        [OBSTACLE_SETGID] = "is setgid",
        [OBSTACLE_CAPABILITIES] = "has file capabilities",
        [OBSTACLE_UNREADABLE] = "has a loader that Seam cannot identify",
        [OBSTACLE_RUNTIME] = "has a runtime that cannot take the recorder",
        [OBSTACLE_OUT_OF_REACH] = "was started after a change of user or root directory"};
    return obstacle < OBSTACLE_COUNT ? phrases[obstacle] : NULL;
}

/* `reason` is why perf cannot stand in for the recorder. */
static void warn_of_no_samples(const Strays *strays, const char *path, Obstacle obstacle,
                               const char *reason) {
    CAPTURE_WARN(strays->outside->capture,
                 "%s %s, so only perf can sample it and what it starts, and they have no samples: "
                 "%s.",
                 path, describe(obstacle), reason);
}

static void warn_of_no_hooks(const Strays *strays, const char *path, Obstacle obstacle) {
    const WireHeader *header = strays->outside->header;
    if (header->wants_calls || header->wants_allocations) {
        CAPTURE_WARN(strays->outside->capture,
                     "%s %s, so it and what it starts are sampled from outside, where calls and "
                     "allocations cannot be seen. If it is a launcher, have it run `seam record`.",
                     path, describe(obstacle));
    }
}

/* Whether perf is worth a try. If there is a program to sample and it is not, this says why. */
static bool may_sample(const Strays *strays, const char *path, Obstacle obstacle) {
    const bool has_privileges = obstacle == OBSTACLE_SETUID || obstacle == OBSTACLE_SETGID ||
                                obstacle == OBSTACLE_CAPABILITIES;
    if (has_privileges) {
        CAPTURE_WARN(strays->outside->capture,
                     "%s %s, so Seam cannot load its recorder into it, and has no samples of it.",
                     path, describe(obstacle));
    } else if (describe(obstacle) && strays->refusal) {
        warn_of_no_samples(strays, path, obstacle, strays->refusal);
    }
    return describe(obstacle) && !has_privileges && !strays->refusal;
}

bool strays_await_command(Strays *strays, const char *path, Obstacle obstacle) {
    Error error;
    if (!may_sample(strays, path, obstacle)) {
        return false;
    }
    if (!outside_await_program(strays->outside, &error)) {
        warn_of_no_samples(strays, path, obstacle, error.message);
        return false;
    }
    warn_of_no_hooks(strays, path, obstacle);
    return true;
}

/* A key of Capture.programs has the working directory, a newline and the program. */
static char *path_of(const Capture *capture, const RawExec *exec) {
    OWNED_STRING key =
        memory_format("%s", (const char *)interner_key(&capture->programs, exec->program));
    char *program = key;
    const char *directory = strsep(&program, "\n");
    return directory[0] ? path_join(directory, program) : memory_format("%s", program);
}

static bool shuns_recorder(Strays *strays, const RawExec *exec) {
    strays->programs.value_size = sizeof(bool);
    const uint32_t known = interner_count(&strays->programs);
    bool *shuns = interner_put(&strays->programs, &exec->program, sizeof exec->program);
    if (interner_count(&strays->programs) > known) {
        OWNED_STRING path = path_of(strays->outside->capture, exec);
        *shuns = program_shuns_recorder(path, strays->observers);
    }
    return *shuns;
}

static void await_program(Strays *strays, RawExec *exec) {
    if (!exec->wire.obstacle && shuns_recorder(strays, exec)) {
        exec->wire.obstacle = OBSTACLE_RUNTIME;
    }
    if (describe(exec->wire.obstacle)) {
        ARRAY_PUSH(&strays->awaited, (Stray){exec->wire, path_of(strays->outside->capture, exec)});
    }
}

static void cancel_program(Strays *strays, const WireExec *failure) {
    ARRAY_EACH(stray, &strays->awaited) {
        if (stray->exec.pid == failure->pid && stray->exec.process == failure->process &&
            stray->exec.time <= failure->time) {
            stray->exec.start = WIRE_START_FAILED;
        }
    }
}

/* Records come in any order, so failures are read last. */
static void read_execs(Strays *strays) {
    const Capture *capture = strays->outside->capture;
    for (size_t i = strays->seen_execs; i < capture->execs.count; i++) {
        if (capture->execs.items[i].wire.start != WIRE_START_FAILED) {
            await_program(strays, &capture->execs.items[i]);
        }
    }
    for (; strays->seen_execs < capture->execs.count; strays->seen_execs++) {
        if (capture->execs.items[strays->seen_execs].wire.start == WIRE_START_FAILED) {
            cancel_program(strays, &capture->execs.items[strays->seen_execs].wire);
        }
    }
}

static bool is_descendant(pid_t pid) {
    while (pid > 0 && pid != getpid()) {
        pid = (pid_t)task_status_number(pid, "PPid");
    }
    return pid > 0;
}

/* The kernel's name for a process is the start of its file's. */
static bool is_named_after(pid_t pid, const char *path) {
    char name[WIRE_THREAD_NAME_SIZE];
    target_thread_name(pid, name, sizeof name);
    return strncmp(path_base(path), name, sizeof name - 1) == 0;
}

/* Whether it has the stray's pid in its own namespace, and started when the stray can have. */
static bool fits(const Strays *strays, const WireExec *exec, pid_t pid) {
    const bool is_spawned = exec->start == WIRE_START_SPAWN;
    return pid != getpid() && task_status_number(pid, "NSpid") == exec->pid &&
           target_started_between(pid, is_spawned ? exec->time : strays->start,
                                  is_spawned ? INT64_MAX : exec->time);
}

/* The pid by which we know the process, or zero. An orphan has to have the right name. */
static pid_t find_process(const Strays *strays, const Stray *stray) {
    const pid_t given = stray->exec.pid;
    if (fits(strays, &stray->exec, given) &&
        (is_descendant(given) || is_named_after(given, stray->path))) {
        return given;
    }
    pid_t found = 0;
    Pids family = target_family(getpid());
    ARRAY_EACH(pid, &family)
        found = fits(strays, &stray->exec, *pid) ? *pid : found;
    ARRAY_FREE(&family);
    return found;
}

/*
 * Whether it has the recorder, or may be about to: no thread is to be sampled both ways. The second
 * look is for an exec that was under way at the first.
 */
static bool is_recorded(const Strays *strays, pid_t pid) {
    OWNED_STRING program = memory_format("/proc/%d/exe", pid);
    return !program_shuns_recorder(program, strays->observers) &&
           (target_knows_file(pid, strays->recording) || target_is_changing(pid) ||
            target_knows_file(pid, strays->recording));
}

/* A launcher may have become another program by now, whose name the stacks are to have. */
static void note_later_exec(const Strays *strays, const Stray *stray, pid_t pid) {
    char name[WIRE_THREAD_NAME_SIZE];
    target_thread_name(pid, name, sizeof name);
    OWNED_STRING program = target_program(pid);
    /* A program that has only renamed itself keeps its file's name. */
    if (program && name[0] && !is_named_after(pid, stray->path) &&
        strncmp(path_base(program), name, strlen(name)) == 0) {
        OWNED_STRING nowhere = memory_format("/dev/null/%s", name);
        WireExec exec = stray->exec;
        exec.time++;
        capture_send(strays->outside->capture, WIRE_EXEC, &exec, sizeof exec,
                     (const char *[]){NULL, is_named_after(pid, program) ? program : nowhere}, 2);
    }
}

/* Those that it starts from now on inherit its events. */
static void join_descendants(const Strays *strays, pid_t pid, int64_t start) {
    Pids family = {0};
    target_add_children(&family, pid);
    for (size_t i = 0; i < family.count; i++) {
        const pid_t member = family.items[i];
        const int64_t birth = target_start_time(member);
        Error ignored; /* most likely it has ended */
        outside_collect(strays->outside, false);
        if (!outside_process(strays->outside, member) && !is_recorded(strays, member) &&
            outside_join(strays->outside, member, birth > start ? birth : start, &ignored)) {
            target_add_children(&family, member);
        }
    }
    ARRAY_FREE(&family);
}

/* Returns false if it is still to be waited for. */
static bool settle(const Strays *strays, const Stray *stray) {
    const WireExec *exec = &stray->exec;
    Error error;
    if (exec->start == WIRE_START_FAILED || !may_sample(strays, stray->path, exec->obstacle)) {
        return true;
    }
    if (!outside_open(strays->outside, &error)) {
        warn_of_no_samples(strays, stray->path, exec->obstacle, error.message);
        return true;
    }
    const pid_t pid = find_process(strays, stray);
    if (pid && outside_process(strays->outside, pid)) {
        return true;
    }
    if (pid && is_recorded(strays, pid)) {
        return clock_now(CLOCK_MONOTONIC) - exec->time > LONGEST_EXEC;
    }
    if (pid) {
        note_later_exec(strays, stray, pid);
    }
    if (pid && outside_join(strays->outside, pid, exec->time + 1, &error)) {
        join_descendants(strays, pid, exec->time + 1);
        warn_of_no_hooks(strays, stray->path, exec->obstacle);
    } else if (pid && target_is_alive(pid)) {
        warn_of_no_samples(strays, stray->path, exec->obstacle, error.message);
    } else {
        CAPTURE_WARN(strays->outside->capture,
                     "%s %s, so it is sampled from outside, and a run of it ended before that "
                     "could begin.",
                     stray->path, describe(exec->obstacle));
    }
    return true;
}

void strays_follow(Strays *strays) {
    size_t kept = 0;
    read_execs(strays);
    ARRAY_EACH(stray, &strays->awaited) {
        if (settle(strays, stray)) {
            free(stray->path);
        } else {
            strays->awaited.items[kept++] = *stray;
        }
    }
    strays->awaited.count = kept;
    strays->seen_execs = strays->outside->capture->execs.count; /* any new ones are our own */
}

void strays_forget(Strays *strays) {
    interner_free(&strays->programs);
    strays->programs = (Interner){0};
    strays->seen_execs = strays->outside->capture->execs.count;
}

void strays_free(Strays *strays) {
    ARRAY_EACH(stray, &strays->awaited)
        free(stray->path);
    ARRAY_FREE(&strays->awaited);
    interner_free(&strays->programs);
}
