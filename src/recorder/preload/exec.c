/*
 * Wrappers of the calls that start programs. They run after vfork too, so they allocate nothing.
 */
#include <alloca.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "loader/loader.h"
#include "preload/environment.h"
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "preload/spawn_actions.h"
#include "record/channel.h"
#include "record/process.h"
#include "record/thread.h"
#include "wire/processes.h"

/* These two are macros, because the room has to be in the caller's frame. */
#define CHILD_ENVIRONMENT(program)                                                          \
    (preload_start()                                                                        \
         ? environment_for_child((program).envp, (program).obstacle == OBSTACLE_NONE,       \
                                 alloca(environment_room((program).envp) * sizeof(char *))) \
         : (program).envp)
#define PATH_ROOM (thread_path_room() ? thread_path_room() : alloca(PATH_MAX))

/* A program that is about to start. */
typedef struct Program {
    int directory;
    const char *path;
    char *const *argv;
    char *const *envp;
    char *name; /* PATH_MAX bytes, for a check that finds out what to call it */
    Obstacle obstacle;
} Program;

/*
 * Whether the next program can open a file. Only opening is answered truly by Landlock and the
 * like. Only faccessat leaves out the capabilities that an ordinary user's exec will drop.
 */
static bool can_open(const char *path, int access) {
    if (SYSCALL(faccessat, AT_FDCWD, (long)path, access == O_RDWR ? R_OK | W_OK : R_OK) != 0) {
        return false;
    }
    const long fd = SYSCALL(openat, AT_FDCWD, (long)path, access | O_CLOEXEC);
    return fd >= 0 && SYSCALL(close, fd) == 0;
}

/* Adds what the program's file cannot tell. */
static Obstacle check_surroundings(Obstacle obstacle, char *const envp[]) {
    if (obstacle == OBSTACLE_NO_FILE) {
        return obstacle;
    }
    if (obstacle != OBSTACLE_STATIC && environment_find(envp, "LD_TRACE_LOADED_OBJECTS")) {
        return OBSTACLE_ONLY_PRINTS;
    }
    const bool is_in_reach =
        SYSCALL(getuid, 0) == SYSCALL(geteuid, 0) && SYSCALL(getgid, 0) == SYSCALL(getegid, 0) &&
        can_open(preload_library(), O_RDONLY) && can_open(preload_recording(), O_RDWR);
    return obstacle || is_in_reach ? obstacle : OBSTACLE_OUT_OF_REACH;
}

static void by_path(void *argument) {
    Program *program = argument;
    program->obstacle =
        check_surroundings(loader_check(program->directory, program->path, program->argv,
                                        &channel_header()->loader_cache),
                           program->envp);
}

static void by_search(void *argument) {
    Program *program = argument;
    const char *search = environment_find(environ, "PATH");
    program->obstacle =
        check_surroundings(loader_search(program->directory, search, program->path, program->argv,
                                         &channel_header()->loader_cache, program->name),
                           program->envp);
    program->path = program->name;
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

/* As execveat reads a descriptor and a path. */
static void by_descriptor(void *argument) {
    Program *program = argument;
    const char *path = program->path;
    char *name = program->name;
    char link[sizeof "/proc/thread-self/fd/4294967295"] = {0};
    append_number(stpcpy(link, "/proc/thread-self/fd/"), (unsigned)program->directory);
    const long size =
        path[0] == '/' ? 0 : SYSCALL(readlinkat, AT_FDCWD, (long)link, (long)name, PATH_MAX - 2);
    char *end = size > 0 ? stpcpy(name + size, path[0] ? "/" : "") : name;
    *(char *)mempcpy(end, path, strnlen(path, (size_t)(name + PATH_MAX - 1 - end))) = '\0';
    program->path = path[0] ? path : link;
    by_path(program);
    program->path = name;
}

/* It sets `obstacle`. The caller may be a crash handler, on a stack of a few kilobytes. */
static Program check(void (*way)(void *program), Program program) {
    program.obstacle = OBSTACLE_OUT_OF_REACH;
    if (preload_start() && channel_is_open()) {
        thread_call_with_room(way, &program);
    }
    return program;
}

/* The new program's stacks will hang under this one. */
static WireExec note_start(WireStart start, Obstacle obstacle) {
    return (WireExec){.time = seam_now(),
                      .process = process_id(),
                      .stack = start == WIRE_START_FAILED ? 0 : thread_send_stack(),
                      .pid = start == WIRE_START_SPAWN ? 0 : sys_pid(),
                      .start = start,
                      .obstacle = obstacle};
}

/* If the program has an obstacle, the collector then samples it from outside. */
static void announce(WireExec exec, const Program *program) {
    if (!preload_start() || !channel_is_open()) {
        return;
    }
    const char *strings[] = {program->path[0] == '/' ? NULL : host_working_directory,
                             program->path};
    channel_send(WIRE_EXEC, &exec, sizeof exec, strings, 2);
    /* Without a recorder it cannot send its own, and it may end before they can be read. */
    if (exec.obstacle != OBSTACLE_NONE && exec.obstacle != OBSTACLE_NO_FILE) {
        process_note_arguments(program->argv, exec.time);
    }
}

static void before_exec(const Program *program) {
    announce(note_start(WIRE_START_EXEC, program->obstacle), program);
    thread_settle(true);
}

static int after_failed_exec(int result) {
    announce(note_start(WIRE_START_FAILED, OBSTACLE_NONE), &(Program){.path = ""});
    thread_resume();
    return result;
}

WRAPPER int execve(const char *path, char *const argv[], char *const envp[]) {
    const Program program = check(by_path, (Program){AT_FDCWD, path, argv, envp, .name = NULL});
    char *const *environment = CHILD_ENVIRONMENT(program);
    before_exec(&program);
    return after_failed_exec(next()->execve(path, argv, environment));
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const envp[]) {
    char *name = PATH_ROOM;
    const Program program = check(by_search, (Program){AT_FDCWD, file, argv, envp, .name = name});
    char *const *environment = CHILD_ENVIRONMENT(program);
    before_exec(&program);
    return after_failed_exec(next()->execvpe(file, argv, environment));
}

WRAPPER int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    char *name = PATH_ROOM;
    const Program program = check(by_descriptor, (Program){fd, path, argv, envp, .name = name});
    char *const *environment = CHILD_ENVIRONMENT(program);
    before_exec(&program);
    /* glibc has the function only since 2.34, and a program that looks for it finds ours. */
    return after_failed_exec(
        next()->execveat ? next()->execveat(fd, path, argv, environment, flags)
                         : (int)next()->syscall(SYS_execveat, fd, path, argv, environment, flags));
}

WRAPPER int fexecve(int fd, char *const argv[], char *const envp[]) {
    char *name = PATH_ROOM;
    const Program program = check(by_descriptor, (Program){fd, "", argv, envp, .name = name});
    char *const *environment = CHILD_ENVIRONMENT(program);
    before_exec(&program);
    return after_failed_exec(next()->fexecve(fd, argv, environment));
}

WRAPPER int execv(const char *path, char *const argv[]) {
    return FOREIGN_OR(execve(path, argv, environ), execv, path, argv);
}

WRAPPER int execvp(const char *file, char *const argv[]) {
    return FOREIGN_OR(execvpe(file, argv, environ), execvp, file, argv);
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

static int after_spawn(int failure, WireExec exec, const Program *program, pid_t *pid) {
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
    const Program program = check(by_path, (Program){directory, path, argv, envp, .name = NULL});
    spawn_actions_close_directory(directory);
    char *const *environment = CHILD_ENVIRONMENT(program);
    WireExec exec = note_start(WIRE_START_SPAWN, program.obstacle);
    const int failure =
        next()->posix_spawn(&exec.pid, path, actions, attributes, argv, environment);
    return after_spawn(failure, exec, &program, pid);
}

WRAPPER int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                         const posix_spawnattr_t *attributes, char *const argv[],
                         char *const envp[]) {
    char *name = PATH_ROOM;
    const int directory = spawn_actions_open_directory(actions);
    const Program program = check(by_search, (Program){directory, file, argv, envp, .name = name});
    spawn_actions_close_directory(directory);
    char *const *environment = CHILD_ENVIRONMENT(program);
    WireExec exec = note_start(WIRE_START_SPAWN, program.obstacle);
    const int failure =
        next()->posix_spawnp(&exec.pid, file, actions, attributes, argv, environment);
    return after_spawn(failure, exec, &program, pid);
}
