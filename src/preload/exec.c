/*
 * Wrappers of the calls that start programs. They run after vfork too, so they use only the stack.
 */
#include <alloca.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

#include "loader/loader.h"
#include "preload/environment.h"
#include "preload/next.h"
#include "preload/preload.h"
#include "preload/spawn_actions.h"
#include "record/channel.h"
#include "record/process.h"
#include "record/thread.h"
#include "wire/family.h"

/* A macro, because the room has to be in the caller's frame. */
#define CHILD_ENVIRONMENT(environment, obstacle)                                         \
    (preload_start()                                                                     \
         ? environment_for_child(environment, (obstacle) == OBSTACLE_NONE,               \
                                 alloca(environment_room(environment) * sizeof(char *))) \
         : (environment))

static bool is_recording(void) {
    return preload_start() && channel_is_open();
}

/* Adds what the program's file cannot tell. */
static Obstacle check_surroundings(Obstacle obstacle, char *const envp[]) {
    if (obstacle == OBSTACLE_NO_FILE) {
        return obstacle;
    }
    if (obstacle != OBSTACLE_STATIC && environment_find(envp, "LD_TRACE_LOADED_OBJECTS")) {
        return OBSTACLE_ONLY_PRINTS;
    }
    const bool is_in_reach = SYSCALL(getuid, 0) == SYSCALL(geteuid, 0) &&
                             SYSCALL(getgid, 0) == SYSCALL(getegid, 0) &&
                             SYSCALL(faccessat, AT_FDCWD, (long)preload_library(), R_OK) == 0 &&
                             SYSCALL(faccessat, AT_FDCWD, (long)preload_recording(), W_OK) == 0;
    return obstacle || is_in_reach ? obstacle : OBSTACLE_OUT_OF_REACH;
}

static Obstacle check_path(int directory, const char *path, char *const argv[],
                           char *const envp[]) {
    return is_recording() ? check_surroundings(loader_check(directory, path, argv), envp)
                          : OBSTACLE_OUT_OF_REACH;
}

static Obstacle check_search(int directory, const char *file, char *const argv[],
                             char *const envp[], char found[PATH_MAX]) {
    found[0] = '\0';
    if (!is_recording()) {
        return OBSTACLE_OUT_OF_REACH;
    }
    const char *search = environment_find(environ, "PATH");
    return check_surroundings(loader_search(directory, search, file, argv, found), envp);
}

static void append_number(char *text, unsigned number) {
    for (unsigned rest = number / 10; rest > 0; rest /= 10) {
        text++;
    }
    do {
        *text-- = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
}

/* As execveat reads `fd` and `path`. `name` gets what to call the program. */
static Obstacle check_descriptor(int fd, const char *path, char *const argv[], char *const envp[],
                                 char name[PATH_MAX]) {
    char link[sizeof "/proc/thread-self/fd/4294967295"] = {0};
    append_number(stpcpy(link, "/proc/thread-self/fd/"), (unsigned)fd);
    const long size =
        path[0] == '/' ? 0 : SYSCALL(readlinkat, AT_FDCWD, (long)link, (long)name, PATH_MAX - 2);
    char *end = size > 0 ? stpcpy(name + size, path[0] ? "/" : "") : name;
    *(char *)mempcpy(end, path, strnlen(path, (size_t)(name + PATH_MAX - 1 - end))) = '\0';
    return path[0] ? check_path(fd, path, argv, envp) : check_path(AT_FDCWD, link, argv, envp);
}

/* The new program's stacks will hang under this one. */
static WireExec note_start(WireStart start, Obstacle obstacle) {
    return (WireExec){.time = seam_now(),
                      .process = process_id(),
                      .stack = start == WIRE_START_FAILED ? 0 : thread_send_stack(),
                      .pid = start == WIRE_START_SPAWN ? 0 : system_pid(),
                      .start = start,
                      .obstacle = obstacle};
}

/* If the program has an obstacle, the collector then samples it from outside. */
static void announce(WireExec exec, const char *program) {
    const char *strings[] = {program[0] == '/' ? NULL : channel_working_directory, program};
    if (channel_is_open()) {
        channel_send(WIRE_EXEC, &exec, sizeof exec, strings, 2);
    }
}

static void before_exec(const char *program, Obstacle obstacle) {
    announce(note_start(WIRE_START_EXEC, obstacle), program);
    thread_settle(true);
}

static int after_failed_exec(int result) {
    announce(note_start(WIRE_START_FAILED, OBSTACLE_NONE), "");
    thread_resume();
    return result;
}

WRAPPER int execve(const char *path, char *const argv[], char *const envp[]) {
    const Obstacle obstacle = check_path(AT_FDCWD, path, argv, envp);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    before_exec(path, obstacle);
    return after_failed_exec(next()->execve(path, argv, environment));
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const envp[]) {
    char found[PATH_MAX];
    const Obstacle obstacle = check_search(AT_FDCWD, file, argv, envp, found);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    before_exec(found, obstacle);
    return after_failed_exec(next()->execvpe(file, argv, environment));
}

WRAPPER int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    char name[PATH_MAX];
    const Obstacle obstacle = check_descriptor(fd, path, argv, envp, name);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    before_exec(name, obstacle);
    return after_failed_exec(next()->execveat(fd, path, argv, environment, flags));
}

WRAPPER int fexecve(int fd, char *const argv[], char *const envp[]) {
    char name[PATH_MAX];
    const Obstacle obstacle = check_descriptor(fd, "", argv, envp, name);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    before_exec(name, obstacle);
    return after_failed_exec(next()->fexecve(fd, argv, environment));
}

WRAPPER int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

WRAPPER int execvp(const char *file, char *const argv[]) {
    return execvpe(file, argv, environ);
}

typedef int ExecFunction(const char *program, char *const argv[], char *const envp[]);

static int exec_list(ExecFunction *exec, const char *program, const char *first, va_list rest,
                     bool has_environment) {
    va_list counting;
    size_t count = 0;
    va_copy(counting, rest);
    for (const char *argument = first; argument; argument = va_arg(counting, const char *)) {
        count++;
    }
    va_end(counting);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++) {
        argv[i] = va_arg(rest, char *);
    }
    return exec(program, argv, has_environment ? va_arg(rest, char *const *) : environ);
}

#define LIST_WRAPPER(name, exec, has_environment)                                  \
    WRAPPER int name(const char *program, const char *first, ...) {                \
        va_list rest;                                                              \
        va_start(rest, first);                                                     \
        const int result = exec_list(exec, program, first, rest, has_environment); \
        va_end(rest);                                                              \
        return result;                                                             \
    }

LIST_WRAPPER(execl, execve, false)
LIST_WRAPPER(execle, execve, true)
LIST_WRAPPER(execlp, execvpe, false)

static int after_spawn(int failure, WireExec exec, const char *program, pid_t *pid) {
    if (!failure) {
        announce(exec, program);
        *(pid ? pid : &exec.pid) = exec.pid;
    }
    return failure;
}

WRAPPER int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const argv[],
                        char *const envp[]) {
    const int directory = spawn_actions_open_directory(actions);
    const Obstacle obstacle = check_path(directory, path, argv, envp);
    spawn_actions_close_directory(directory);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    WireExec exec = note_start(WIRE_START_SPAWN, obstacle);
    const int failure =
        next()->posix_spawn(&exec.pid, path, actions, attributes, argv, environment);
    return after_spawn(failure, exec, path, pid);
}

WRAPPER int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const envp[]) {
    char found[PATH_MAX];
    const int directory = spawn_actions_open_directory(actions);
    const Obstacle obstacle = check_search(directory, file, argv, envp, found);
    spawn_actions_close_directory(directory);
    char *const *environment = CHILD_ENVIRONMENT(envp, obstacle);
    WireExec exec = note_start(WIRE_START_SPAWN, obstacle);
    const int failure =
        next()->posix_spawnp(&exec.pid, file, actions, attributes, argv, environment);
    return after_spawn(failure, exec, found, pid);
}
