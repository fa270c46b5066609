#include "attach/unrecorded_programs.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "system/program_file.h"
#include "system/running_process.h"

/* An exec that has not happened by then has failed. */
#define LONGEST_EXEC (10 * SECOND)

/* NULL where there is nothing to sample. */
static const char *describe(unsigned obstacle) {
    static const char *const phrases[OBSTACLE_COUNT] = {
        [OBSTACLE_STATIC] = "is statically linked",
        [OBSTACLE_OTHER_LIBC] = "is not linked with glibc",
        [OBSTACLE_OLD_GLIBC] = ("uses a glibc older than " LOADER_OLDEST_GLIBC),
        [OBSTACLE_OTHER_PROCESSOR] = "is 32-bit or built for another processor",
        [OBSTACLE_SETUID] = "is setuid",
        [OBSTACLE_SETGID] = "is setgid",
        [OBSTACLE_CAPABILITIES] = "has file capabilities",
        [OBSTACLE_UNREADABLE] = "has a loader that Seam cannot identify",
        [OBSTACLE_RUNTIME] = "has a runtime that cannot take the recorder",
        [OBSTACLE_OUT_OF_REACH] = "was started after a change of user or root directory"};
    return obstacle < OBSTACLE_COUNT ? phrases[obstacle] : NULL;
}

static void warn_of_no_samples(const UnrecordedPrograms *unrecorded, const char *path,
                               Obstacle obstacle, const char *reason) {
    capture_warn(unrecorded->outside->capture,
                 "%s %s, so it and what it starts can only be sampled from outside, and have no "
                 "samples: %s.",
                 path, describe(obstacle), reason);
}

static void warn_of_no_hooks(const UnrecordedPrograms *unrecorded, const char *path,
                             Obstacle obstacle) {
    const WireHeader *header = unrecorded->outside->header;
    if (header->wants_calls || header->wants_allocations) {
        capture_warn(unrecorded->outside->capture,
                     "%s %s, so it and what it starts are sampled from outside, where calls and "
                     "allocations cannot be seen. If it is a launcher, have it run `seam record`.",
                     path, describe(obstacle));
    }
}

/* Whether it is worth a try. If there is a program to sample and it is not, this says why. */
static bool may_sample(const UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle) {
    const bool has_privileges = obstacle == OBSTACLE_SETUID || obstacle == OBSTACLE_SETGID ||
                                obstacle == OBSTACLE_CAPABILITIES;
    if (has_privileges) {
        capture_warn(unrecorded->outside->capture,
                     "%s %s, so Seam cannot load its recorder into it, and has no samples of it.",
                     path, describe(obstacle));
    }
    return describe(obstacle) && !has_privileges;
}

bool unrecorded_await_command(UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle) {
    Error error;
    if (!may_sample(unrecorded, path, obstacle)) {
        return false;
    }
    if (!outside_await_program(unrecorded->outside, &error)) {
        warn_of_no_samples(unrecorded, path, obstacle, error.message);
        return false;
    }
    warn_of_no_hooks(unrecorded, path, obstacle);
    return true;
}

void unrecorded_adopt_command(UnrecordedPrograms *unrecorded, const char *path, Obstacle obstacle,
                              pid_t pid, int64_t time) {
    Error error;
    if (!outside_adopt(unrecorded->outside, pid, time, &error)) {
        warn_of_no_samples(unrecorded, path, obstacle, error.message);
    }
}

static char *path_of(const RawExec *exec) {
    return exec->directory[0] ? path_join(exec->directory, exec->program)
                              : memory_format("%s", exec->program);
}

static bool refuses_recorder(UnrecordedPrograms *unrecorded, const RawExec *exec) {
    OWNED_STRING path = path_of(exec);
    unrecorded->programs.value_size = sizeof(bool);
    const uint32_t known = interner_count(&unrecorded->programs);
    bool *refuses = interner_put(&unrecorded->programs, path, strlen(path));
    if (interner_count(&unrecorded->programs) > known) {
        *refuses = program_refuses_recorder(path, unrecorded->adapters);
    }
    return *refuses;
}

static void await_program(UnrecordedPrograms *unrecorded, RawExec *exec) {
    if (!exec->wire.obstacle && refuses_recorder(unrecorded, exec)) {
        exec->wire.obstacle = OBSTACLE_RUNTIME;
    }
    if (describe(exec->wire.obstacle)) {
        ARRAY_PUSH(&unrecorded->awaited, (UnrecordedProgram){exec->wire, path_of(exec)});
    }
}

static void cancel_program(UnrecordedPrograms *unrecorded, const WireExec *failure) {
    ARRAY_EACH(program, &unrecorded->awaited) {
        if (program->exec.pid == failure->pid && program->exec.process == failure->process &&
            program->exec.time <= failure->time) {
            program->exec.start = WIRE_START_FAILED;
        }
    }
}

/* Records come in any order, so failures are read last. */
static void read_execs(UnrecordedPrograms *unrecorded) {
    const Capture *capture = unrecorded->outside->capture;
    for (size_t i = unrecorded->seen_execs; i < capture->processes.execs.count; i++) {
        if (capture->processes.execs.items[i].wire.start != WIRE_START_FAILED) {
            await_program(unrecorded, &capture->processes.execs.items[i]);
        }
    }
    for (; unrecorded->seen_execs < capture->processes.execs.count; unrecorded->seen_execs++) {
        if (capture->processes.execs.items[unrecorded->seen_execs].wire.start ==
            WIRE_START_FAILED) {
            cancel_program(unrecorded,
                           &capture->processes.execs.items[unrecorded->seen_execs].wire);
        }
    }
}

static bool is_descendant(pid_t pid) {
    while (pid > 0 && pid != getpid()) {
        pid = (pid_t)proc_status_number(pid, "PPid");
    }
    return pid > 0;
}

/* The kernel's name for a process is the start of its file's. */
static bool is_named_after(pid_t pid, const char *path) {
    char name[WIRE_THREAD_NAME_SIZE];
    proc_thread_name(pid, name, sizeof name);
    return strncmp(path_base(path), name, sizeof name - 1) == 0;
}

/* Whether it has the program's pid in its own namespace, and started when that can have. */
static bool fits(const UnrecordedPrograms *unrecorded, const WireExec *exec, pid_t pid) {
    const bool is_spawned = exec->start == WIRE_START_SPAWN;
    return pid != getpid() && proc_status_number(pid, "NSpid") == exec->pid &&
           process_started_between(pid, is_spawned ? exec->time : unrecorded->start,
                                   is_spawned ? INT64_MAX : exec->time);
}

/* The pid by which we know the process, or zero. An orphan has to have the right name. */
static pid_t find_process(const UnrecordedPrograms *unrecorded, const UnrecordedProgram *program) {
    const pid_t given = program->exec.pid;
    if (fits(unrecorded, &program->exec, given) &&
        (is_descendant(given) || is_named_after(given, program->path))) {
        return given;
    }
    pid_t found = 0;
    Pids descendants = process_descendants(getpid());
    ARRAY_EACH(pid, &descendants)
        found = fits(unrecorded, &program->exec, *pid) ? *pid : found;
    ARRAY_FREE(&descendants);
    return found;
}

/*
 * Whether it has the recorder, or may be about to: no thread is to be sampled both ways. The second
 * look is for an exec that was under way at the first.
 */
static bool is_recorded(const UnrecordedPrograms *unrecorded, pid_t pid) {
    OWNED_STRING program = memory_format("/proc/%d/exe", pid);
    return !program_refuses_recorder(program, unrecorded->adapters) &&
           (process_knows_file(pid, unrecorded->recording) || process_is_changing(pid) ||
            process_knows_file(pid, unrecorded->recording));
}

/* A launcher may have become another program by now, whose name the stacks are to have. */
static void note_later_exec(const UnrecordedPrograms *unrecorded, const UnrecordedProgram *program,
                            pid_t pid) {
    char name[WIRE_THREAD_NAME_SIZE];
    proc_thread_name(pid, name, sizeof name);
    OWNED_STRING path = process_program(pid);
    /* A program that has only renamed itself keeps its file's name. */
    if (path && name[0] && !is_named_after(pid, program->path) &&
        strncmp(path_base(path), name, strlen(name)) == 0) {
        OWNED_STRING nowhere = memory_format("/dev/null/%s", name);
        WireExec exec = program->exec;
        exec.time++;
        capture_send(unrecorded->outside->capture, WIRE_EXEC, &exec, sizeof exec,
                     (const char *[]){NULL, is_named_after(pid, path) ? path : nowhere}, 2);
    }
}

/* Those that it starts from now on inherit its events. */
static void join_descendants(const UnrecordedPrograms *unrecorded, pid_t pid, int64_t start) {
    Pids descendants = {0};
    process_add_children(&descendants, pid);
    for (size_t i = 0; i < descendants.count; i++) {
        const pid_t member = descendants.items[i];
        const int64_t birth = process_start_time(member);
        Error ignored; /* most likely it has ended */
        outside_collect(unrecorded->outside, false);
        if (!outside_process(unrecorded->outside, member) && !is_recorded(unrecorded, member) &&
            outside_join(unrecorded->outside, member, birth > start ? birth : start, &ignored)) {
            process_add_children(&descendants, member);
        }
    }
    ARRAY_FREE(&descendants);
}

/* Returns false if it is still to be waited for. */
static bool settle(const UnrecordedPrograms *unrecorded, const UnrecordedProgram *program) {
    const WireExec *exec = &program->exec;
    Error error;
    if (exec->start == WIRE_START_FAILED ||
        !may_sample(unrecorded, program->path, exec->obstacle)) {
        return true;
    }
    if (!outside_open(unrecorded->outside, &error)) {
        warn_of_no_samples(unrecorded, program->path, exec->obstacle, error.message);
        return true;
    }
    const pid_t pid = find_process(unrecorded, program);
    if (pid && outside_process(unrecorded->outside, pid)) {
        return true;
    }
    if (pid && is_recorded(unrecorded, pid)) {
        return clock_now(CLOCK_MONOTONIC) - exec->time > LONGEST_EXEC;
    }
    if (pid) {
        note_later_exec(unrecorded, program, pid);
    }
    if (pid && outside_join(unrecorded->outside, pid, exec->time + 1, &error)) {
        join_descendants(unrecorded, pid, exec->time + 1);
        warn_of_no_hooks(unrecorded, program->path, exec->obstacle);
    } else if (pid && process_is_alive(pid)) {
        warn_of_no_samples(unrecorded, program->path, exec->obstacle, error.message);
    } else {
        capture_warn(unrecorded->outside->capture,
                     "%s %s, so it is sampled from outside, and a run of it ended before that "
                     "could begin.",
                     program->path, describe(exec->obstacle));
    }
    return true;
}

void unrecorded_follow(UnrecordedPrograms *unrecorded) {
    size_t kept = 0;
    read_execs(unrecorded);
    ARRAY_EACH(program, &unrecorded->awaited) {
        if (settle(unrecorded, program)) {
            free(program->path);
        } else {
            unrecorded->awaited.items[kept++] = *program;
        }
    }
    unrecorded->awaited.count = kept;
    unrecorded->seen_execs =
        unrecorded->outside->capture->processes.execs.count; /* any new ones are our own */
}

void unrecorded_forget(UnrecordedPrograms *unrecorded) {
    interner_free(&unrecorded->programs);
    unrecorded->programs = (Interner){0};
    unrecorded->seen_execs = unrecorded->outside->capture->processes.execs.count;
}

void unrecorded_free(UnrecordedPrograms *unrecorded) {
    ARRAY_EACH(program, &unrecorded->awaited)
        free(program->path);
    ARRAY_FREE(&unrecorded->awaited);
    interner_free(&unrecorded->programs);
}
