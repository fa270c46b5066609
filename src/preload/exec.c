/*
 * Wrappers of the calls that start programs. They run after vfork too, so they use only the stack.
 */
#include <alloca.h>
#include <stdarg.h>
#include <sys/single_threaded.h>

#include "preload/environment.h"
#include "preload/next.h"
#include "preload/preload.h"
#include "record/channel.h"
#include "record/process.h"
#include "record/thread.h"
#include "wire/family.h"

/* A macro, because the room has to be in the caller's frame. */
#define CHILD_ENVIRONMENT(environment)                                                          \
    (preload_start() ? environment_for_child(                                                   \
                           environment, alloca(environment_room(environment) * sizeof(char *))) \
                     : (environment))

/* The new program's stacks will hang under this one. */
static WireExec note_start(WireStart start) {
    return (WireExec){.time = seam_now(),
                      .process = process_id(),
                      .stack = start == WIRE_START_FAILED ? 0 : thread_send_stack(),
                      .pid = start == WIRE_START_SPAWN ? 0 : system_pid(),
                      .start = start};
}

/* The collector also looks at the file, so that it can say why a program has no samples. */
static void announce(WireExec exec, const char *program) {
    const char *strings[] = {program[0] == '/' ? NULL : channel_working_directory, program};
    if (channel_is_open()) {
        channel_send(WIRE_EXEC, &exec, sizeof exec, strings, 2);
    }
}

static void before_exec(const char *program) {
    announce(note_start(WIRE_START_EXEC), program);
    thread_settle(true);
}

static int after_failed_exec(int result) {
    announce(note_start(WIRE_START_FAILED), "");
    thread_resume();
    return result;
}

WRAPPER int execve(const char *path, char *const argv[], char *const envp[]) {
    char *const *environment = CHILD_ENVIRONMENT(envp);
    before_exec(path);
    return after_failed_exec(next()->execve(path, argv, environment));
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const envp[]) {
    char *const *environment = CHILD_ENVIRONMENT(envp);
    before_exec(file);
    return after_failed_exec(next()->execvpe(file, argv, environment));
}

WRAPPER int execveat(int fd, const char *path, char *const argv[], char *const envp[], int flags) {
    char *const *environment = CHILD_ENVIRONMENT(envp);
    before_exec(path);
    return after_failed_exec(next()->execveat(fd, path, argv, environment, flags));
}

WRAPPER int fexecve(int fd, char *const argv[], char *const envp[]) {
    char *const *environment = CHILD_ENVIRONMENT(envp);
    before_exec("");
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

#define SPAWN_WRAPPER(name)                                                                      \
    WRAPPER int name(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions, \
                     const posix_spawnattr_t *attributes, char *const argv[],                    \
                     char *const envp[]) {                                                       \
        char *const *environment = CHILD_ENVIRONMENT(envp);                                      \
        WireExec exec = note_start(WIRE_START_SPAWN);                                            \
        const int failure =                                                                      \
            next()->name(&exec.pid, program, actions, attributes, argv, environment);            \
        if (!failure) {                                                                          \
            announce(exec, program);                                                             \
            *(pid ? pid : &exec.pid) = exec.pid;                                                 \
        }                                                                                        \
        return failure;                                                                          \
    }

SPAWN_WRAPPER(posix_spawn)
SPAWN_WRAPPER(posix_spawnp)

/* These two pass `environ` on from inside libc. It can be swapped only if no other thread looks. */
#define SHELL_WRAPPER(Result, name, parameters, arguments)                              \
    WRAPPER Result name parameters {                                                    \
        char **own = environ;                                                           \
        char **childs = __libc_single_threaded ? (char **)CHILD_ENVIRONMENT(own) : own; \
        announce(note_start(WIRE_START_SPAWN), "/bin/sh");                              \
        if (childs == own)                                                              \
            return next()->name arguments;                                              \
        environ = childs;                                                               \
        Result result = next()->name arguments;                                         \
        environ = own;                                                                  \
        return result;                                                                  \
    }

SHELL_WRAPPER(int, system, (const char *command), (command))
SHELL_WRAPPER(FILE *, popen, (const char *command, const char *mode), (command, mode))
