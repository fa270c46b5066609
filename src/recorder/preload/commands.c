/*
 * system and popen. libc's own start the shell with `environ`, which cannot be swapped while other
 * threads may use it. These do the same work through the wrapper of posix_spawn.
 */
#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>

#include "preload/preload.h"
#include "preload/real_functions.h"

/* An open stream of popen's. */
typedef struct Pipe {
    FILE *stream;
    int fd;
    pid_t pid;
    struct Pipe *_Atomic next;
} Pipe;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Pipe *_Atomic pipes;

/* The program ignores these while any of its threads is in system. */
static const int keyboard_signals[] = {SIGINT, SIGQUIT};
enum { KEYBOARD_SIGNALS = sizeof keyboard_signals / sizeof *keyboard_signals };
static struct sigaction keyboard_actions[KEYBOARD_SIGNALS];
static int threads_in_system;

static void reset_lock(void) {
    pthread_mutex_init(&lock, NULL);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, reset_lock);
}

static void take_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&lock);
}

/* Returns zero, or an errno. */
static int spawn_shell(pid_t *pid, const char *command, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes) {
    const bool ends_options = has_glibc("2.38"); /* as libc does */
    char *const argv[] = {"sh", "-c", ends_options ? "--" : (char *)command,
                          ends_options ? (char *)command : NULL, NULL};
    return posix_spawn(pid, _PATH_BSHELL, actions, attributes, argv, environ);
}

/* Its status, or -1. */
static int await(pid_t pid) {
    int status = 0;
    return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) == pid ? status : -1;
}

static int await_uncancelled(pid_t pid) {
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    const int status = await(pid);
    pthread_setcancelstate(state, NULL);
    return status;
}

/* ---- system ---- */

/* Returns those that the program did not ignore before. */
static sigset_t ignore_keyboard(void) {
    sigset_t heeded;
    sigemptyset(&heeded);
    take_lock();
    for (size_t i = 0; i < KEYBOARD_SIGNALS; i++) {
        if (threads_in_system == 0) {
            sigaction(keyboard_signals[i], &(struct sigaction){.sa_handler = SIG_IGN},
                      &keyboard_actions[i]);
        }
        if (keyboard_actions[i].sa_handler != SIG_IGN) {
            sigaddset(&heeded, keyboard_signals[i]);
        }
    }
    threads_in_system++;
    pthread_mutex_unlock(&lock);
    return heeded;
}

static void restore_keyboard(void) {
    take_lock();
    threads_in_system--;
    for (size_t i = 0; i < KEYBOARD_SIGNALS && threads_in_system == 0; i++) {
        sigaction(keyboard_signals[i], &keyboard_actions[i], NULL);
    }
    pthread_mutex_unlock(&lock);
}

static void cancel_command(void *pid) {
    kill(*(pid_t *)pid, SIGKILL);
    await_uncancelled(*(pid_t *)pid);
    restore_keyboard();
}

static int await_or_cancel(pid_t pid) {
    volatile int status = -1;
    pthread_cleanup_push(cancel_command, &pid);
    status = await(pid);
    pthread_cleanup_pop(false);
    return status;
}

static int run_command(const char *command) {
    enum { NO_SHELL = 127 };
    const sigset_t heeded = ignore_keyboard();
    sigset_t children;
    sigset_t mask;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, &mask);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask);
    posix_spawnattr_setsigdefault(&attributes, &heeded);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t pid = 0;
    const int cause = spawn_shell(&pid, command, NULL, &attributes);
    posix_spawnattr_destroy(&attributes);
    const int status = cause ? W_EXITCODE(NO_SHELL, 0) : await_or_cancel(pid);

    restore_keyboard();
    sigprocmask(SIG_SETMASK, &mask, NULL);
    errno = cause ? cause : errno;
    return status;
}

WRAPPER int system(const char *command) {
    return FOREIGN_OR(command ? run_command(command) : run_command("exit 0") == 0, system, command);
}

/* ---- popen ---- */

/* The shell gets `end` as its descriptor `standard`, and none of the earlier streams. */
static int spawn_on_pipe(pid_t *pid, const char *command, int end, int standard) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int cause = posix_spawn_file_actions_adddup2(&actions, end, standard);
    if (end == standard && !has_glibc("2.29")) {
        fcntl(end, F_SETFD, 0); /* that action would leave it to be closed by the exec */
    }
    for (const Pipe *other = pipes; other && !cause; other = other->next) {
        cause = other->fd == standard ? 0 : posix_spawn_file_actions_addclose(&actions, other->fd);
    }
    cause = cause ? cause : spawn_shell(pid, command, &actions, NULL);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

static FILE *open_pipe(const char *command, bool reads, bool is_inherited) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return NULL;
    }
    const int own = ends[!reads];
    Pipe *pipe = malloc(sizeof *pipe); /* libc's popen allocates too */
    FILE *stream = pipe ? fdopen(own, reads ? "r" : "w") : NULL;
    take_lock();
    const int cause = stream ? spawn_on_pipe(&pipe->pid, command, ends[reads],
                                             reads ? STDOUT_FILENO : STDIN_FILENO)
                             : ENOMEM;
    if (!cause) {
        fcntl(own, F_SETFD, is_inherited ? 0 : FD_CLOEXEC);
        *pipe = (Pipe){.stream = stream, .fd = own, .pid = pipe->pid, .next = pipes};
        pipes = pipe;
    }
    pthread_mutex_unlock(&lock);
    close(ends[reads]);
    if (cause) {
        (void)(stream ? next()->fclose(stream) : close(own));
        free(pipe);
        errno = cause;
    }
    return cause ? NULL : stream;
}

static FILE *open_command(const char *command, const char *mode) {
    const bool reads = strchr(mode, 'r');
    const bool writes = strchr(mode, 'w');
    if (reads == writes || mode[strspn(mode, "rwe")]) {
        errno = EINVAL;
        return NULL;
    }
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    FILE *stream = open_pipe(command, reads, !strchr(mode, 'e'));
    pthread_setcancelstate(state, NULL);
    return stream;
}

WRAPPER FILE *popen(const char *command, const char *mode) {
    return FOREIGN_OR(open_command(command, mode), popen, command, mode);
}

/* Returns the stream's shell, or zero if it is not one of popen's. */
static pid_t forget_pipe(FILE *stream) {
    take_lock();
    Pipe *_Atomic *link = &pipes;
    while (*link && (*link)->stream != stream) {
        link = &(*link)->next;
    }
    Pipe *pipe = *link;
    if (pipe) {
        *link = pipe->next;
        fcntl(pipe->fd, F_SETFD, FD_CLOEXEC); /* no later shell may hold it while it is flushed */
    }
    pthread_mutex_unlock(&lock);
    const pid_t pid = pipe ? pipe->pid : 0;
    free(pipe);
    return pid;
}

/* In glibc, fclose and pclose each close any kind of stream. */
static int close_stream(FILE *stream) {
    const pid_t pid = pipes ? forget_pipe(stream) : 0;
    if (!pid) {
        return next()->fclose(stream);
    }
    const int flushed = next()->fclose(stream);
    const int status = await_uncancelled(pid);
    return status ? status : flushed;
}

WRAPPER int fclose(FILE *stream) {
    return close_stream(stream);
}

WRAPPER int pclose(FILE *stream) {
    return next()->foreign.popen ? FOREIGN_OR(close_stream(stream), pclose, stream)
                                 : close_stream(stream);
}
