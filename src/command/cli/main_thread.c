#include "cli/main_thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_SIZE = 8 << 20, REAPING_MICROSECONDS = 20000 };

typedef struct Call {
    MainFunction *work;
    int argc;
    char **argv;
    sigset_t mask;
} Call;

static bool has_small_stack(void) {
    struct rlimit stack;
    return getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < STACK_SIZE;
}

static bool inherits_orphans(void) {
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    return is_subreaper || getpid() == 1;
}

static void *call_and_exit(void *argument) {
    const Call *call = argument;
    pthread_sigmask(SIG_SETMASK, &call->mask, NULL);
    exit(call->work(call->argc, call->argv));
}

/* The kernel gives orphans to the first thread. Our own children belong to the one that forked. */
static _Noreturn void reap_orphans(void) {
    for (;;) {
        if (waitpid(-1, NULL, __WNOTHREAD | __WALL) < 0) {
            usleep(REAPING_MICROSECONDS);
        }
    }
}

int main_thread_run(MainFunction *work, int argc, char **argv) {
    if (!has_small_stack() && !inherits_orphans()) {
        return work(argc, argv);
    }
    Call call = {.work = work, .argc = argc, .argv = argv};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);

    sigset_t all;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &call.mask);
    if (pthread_create(&thread, NULL, call_and_exit, &call) != 0) {
        call_and_exit(&call);
    }
    reap_orphans();
}
