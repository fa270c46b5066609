/* Starts programs in each way that libc has, and is itself built for each kind of loader. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "program.h"

static void print_environment(void) {
    for (char **entry = environ; *entry; entry++) {
        puts(*entry);
    }
}

OPAQUE static void work(char **argv) {
    (void)argv;
    burn(200);
    print_environment();
}

/* ---- Each of these runs the program argv[2], with the arguments after it. ---- */

static void by_execv(char **argv) {
    CHECK(execv(argv[2], argv + 2) == 0);
}

static void by_execvp(char **argv) {
    CHECK(execvp(argv[2], argv + 2) == 0);
}

static void by_fexecve(char **argv) {
    CHECK(fexecve(open(argv[2], O_PATH), argv + 2, environ) == 0);
}

static void by_system_call(char **argv) {
    CHECK(syscall(SYS_execve, argv[2], argv + 2, environ) == 0);
}

static void by_posix_spawnp(char **argv) {
    pid_t child = 0;
    CHECK(posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ) == 0);
    await_success(child);
}

#ifndef IS_PORTABLE
static void by_execveat(char **argv) {
    CHECK(execveat(open("inner", O_PATH), argv[2], argv + 2, environ, 0) == 0);
}

static void by_posix_spawn_elsewhere(char **argv) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addfchdir_np(&actions, open(".", O_RDONLY | O_CLOEXEC));
    posix_spawn_file_actions_addchdir_np(&actions, "inner");
    CHECK(posix_spawn(&child, argv[2], &actions, NULL, argv + 2, environ) == 0);
    await_success(child);
}
#endif

static int compare_backwards(const void *left, const void *right) {
    return strcmp(*(char *const *)right, *(char *const *)left);
}

/* As launchers do: it adds a variable and a preload, and reorders them all. */
static void with_changes(char **argv) {
    size_t count = 0;
    setenv("ADDED", "by the launcher", 1);
    setenv("LD_PRELOAD", "libm.so.6", 1);
    while (environ[count]) {
        count++;
    }
    qsort(environ, count, sizeof *environ, compare_backwards);
    by_posix_spawnp(argv);
}

/* ---- system and popen, beside another thread ---- */

static void *idle(void *unused) {
    pause();
    return unused;
}

static pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

/* NOLINTBEGIN(cert-env33-c) */
static void by_system(char **argv) {
    start_thread(idle, NULL);
    CHECK(system(argv[2]) == 0);
}

static void by_popen(char **argv) {
    start_thread(idle, NULL);
    FILE *output = popen(argv[2], "r");
    for (int byte = 0; (byte = getc(output)) != EOF;) {
        putchar(byte);
    }
    CHECK(pclose(output) == 0);
}

static void *run_command(void *command) {
    return system(command) ? NULL : command;
}

static void note_signal(int number) {
    sink = (uint64_t)number;
}

static void system_contract(char **argv) {
    (void)argv;
    signal(SIGINT, note_signal);
    CHECK(system(NULL) != 0);
    CHECK(WEXITSTATUS(system("exit 3")) == 3);
    CHECK(WTERMSIG(system("kill -INT $$; exit 0")) == SIGINT);
    CHECK(system("kill -INT $PPID") == 0 && sink == 0);

    int ends[2];
    char command[64];
    void *result = NULL;
    CHECK(pipe(ends) == 0);
    snprintf(command, sizeof command, "echo >&%d; exec sleep 60", ends[1]);
    const pthread_t thread = start_thread(run_command, command);
    CHECK(read(ends[0], &(char){0}, 1) == 1);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED && wait(NULL) < 0);
    CHECK(raise(SIGINT) == 0 && sink == SIGINT);
}

static void popen_contract(char **argv) {
    (void)argv;
    CHECK(!popen("true", "rw") && errno == EINVAL);
    FILE *first = popen("read word; cat; exit $word", "w");
    FILE *second = popen("cat; exit 4", "we");
    CHECK(fcntl(fileno(first), F_GETFD) == 0 && fcntl(fileno(second), F_GETFD) == FD_CLOEXEC);
    fputs("5\n", first);
    CHECK(WEXITSTATUS(pclose(first)) == 5); /* which would hang if the second shell held its pipe */
    int (*volatile close_any)(FILE *) = fclose;
    CHECK(WEXITSTATUS(close_any(second)) == 4 && wait(NULL) < 0);

    close(STDIN_FILENO);
    FILE *on_zero = popen("read word; exit $word", "w");
    fputs("6\n", on_zero);
    CHECK(WEXITSTATUS(pclose(on_zero)) == 6);
}
/* NOLINTEND(cert-env33-c) */

/* Some runtimes find it so. */
static void auxiliary_vector(char **argv) {
    enum { PAGE_SIZE_ENTRY = 6 };
    char **end = environ;
    (void)argv;
    while (*end) {
        end++;
    }
    const unsigned long *entry = (const unsigned long *)(end + 1);
    while (entry[0] && entry[0] != PAGE_SIZE_ENTRY) {
        entry += 2;
    }
    CHECK(entry[1] == (unsigned long)getpagesize());
}

int main(int argc, char **argv) {
    static const Case cases[] = {
        CASE(work),           CASE(by_execv),
        CASE(by_execvp),      CASE(by_fexecve),
        CASE(by_system_call), CASE(by_posix_spawnp),
        CASE(with_changes),   CASE(by_system),
        CASE(by_popen),       CASE(system_contract),
        CASE(popen_contract), CASE(auxiliary_vector),
#ifndef IS_PORTABLE
        CASE(by_execveat),    CASE(by_posix_spawn_elsewhere),
#endif
    };
    (void)argc;
    return RUN_CASE(cases, argv);
}
