#include "cli/watchdog.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attach/thread_stops.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/recover.h"
#include "session/launch.h"
#include "session/spool.h"
#include "system/temp_files.h"
#include "system/watcher.h"

static Spool *spool;
static Watcher watchdog;

static void recover_spools(const void *is_quiet) {
    recover_parents(*(const bool *)is_quiet);
}

static void start_process(bool is_quiet) {
    temp_files_token(); /* so that the watchdog has ours */
    watchdog = watcher_start("spool watchdog", recover_spools, &is_quiet);
    if (watchdog.pid) {
        setpgid(watchdog.pid, watchdog.pid);
    }
}

/* Our caller must not go on while the program runs. The watchdog then saves what there is. */
static _Noreturn void give_up(void) {
    thread_stops_abandon();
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
    } else if (watchdog.pid) {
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
    watcher_stop(&watchdog);
}
