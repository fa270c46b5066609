#include "cli/watchdog.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/recover.h"
#include "session/launch.h"
#include "session/spool.h"
#include "system/temp_files.h"

static Spool *spool;
static pid_t watchdog;
static int lifeline; /* a pipe's end, which only our death closes */

static _Noreturn void keep_watch(int pipe, bool is_quiet) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    prctl(PR_SET_NAME, "spool watchdog"); /* so that `killall seam` misses it */
    while (read(pipe, &(char){0}, 1) > 0) {
    }
    recover_parents(is_quiet);
    _exit(EXIT_SUCCESS);
}

static void start_process(bool is_quiet) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return;
    }
    temp_files_token();
    watchdog = fork();
    close(ends[watchdog == 0]);
    if (watchdog == 0) {
        keep_watch(ends[0], is_quiet);
    }
    if (watchdog < 0) {
        close(ends[1]);
        return;
    }
    setpgid(watchdog, watchdog);
    lifeline = ends[1];
}

/* Our caller must not go on while the program runs. The watchdog then saves what there is. */
static _Noreturn void give_up(void) {
    child_await_running();
    _exit(EXIT_ERROR);
}

/* Without stdio, whose lock a thread that has crashed may hold. */
static _Noreturn void give_up_saying(const char *message) {
    (void)!write(STDERR_FILENO, message, strlen(message));
    give_up();
}

static void give_up_without_memory(void) {
    give_up_saying("seam: out of memory\n");
}

/*
 * libdw does not check all its allocations. Dying of the signal would pass for the program's end.
 */
static void handle_crash(int number) {
    (void)number;
    if (errno == ENOMEM) {
        give_up_without_memory();
    }
    give_up_saying("seam: the recording has crashed, through no fault of the program's\n");
}

/* A sanitizer's handler stays, and so does an ignored signal, which the program is to inherit. */
static void catch_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(crashes); i++) {
        struct sigaction action;
        if (sigaction(crashes[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            sigaction(crashes[i], &(struct sigaction){.sa_handler = handle_crash}, NULL);
        }
    }
}

/* Any status but our own error's is a library's, as libdw exits when it has no memory. */
static void check_exit(int status, void *unused) {
    (void)unused;
    if (status == EXIT_ERROR) {
        watchdog_stop();
    } else if (watchdog > 0) {
        give_up();
    }
}

Spool *watchdog_start(const char *output, bool is_in_periods, bool is_quiet) {
    struct stat status;
    if (spool_sweep(TEMP_FILES_ANY_TOKEN, false) && !is_quiet) {
        fputs("seam: an earlier recording was killed; `seam recover` saves what it gathered\n",
              stderr);
    }
    start_process(is_quiet);
    on_exit(check_exit, NULL);
    memory_on_exhaustion(give_up_without_memory);
    catch_crashes();
    /* Nobody may be reading a pipe or a device by then. */
    const bool is_file = stat(output, &status) != 0 || S_ISREG(status.st_mode);
    spool = is_file ? spool_create(output, is_in_periods) : NULL;
    return spool;
}

void watchdog_stop(void) {
    spool_destroy(spool);
    spool = NULL;
    if (watchdog > 0) {
        kill(watchdog, SIGKILL);
        waitpid(watchdog, NULL, 0);
        close(lifeline);
    }
    watchdog = 0;
}
