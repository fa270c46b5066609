/* Servers that start workers and then wait, in each of the ways that real ones do. */
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include "program.h"

enum { WORKERS = 3, REQUEST_TIME = 300 /* ms */ };

static int64_t wall_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

/* Each prints how long it took. */
static OPAQUE void serve(char **argv) {
    (void)argv;
    const int64_t start = wall_now();
    CHECK(usleep(REQUEST_TIME * 1000) == 0);
    dprintf(STDOUT_FILENO, "%d\n", (int)(wall_now() - start));
}

static void ignore(int number) {
    (void)number;
}

/* Returns when a worker has ended, or a little later than they should have. */
static OPAQUE void idle(const char *way, int end_of_pipe) {
    enum { LIMIT = REQUEST_TIME + 50 };
    sigset_t none;
    sigemptyset(&none);
    if (strcmp(way, "sigsuspend") == 0) {
        sigsuspend(&none);
    } else if (strcmp(way, "select") == 0) {
        select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = LIMIT * 1000L});
    } else if (strcmp(way, "poll") == 0) {
        poll(NULL, 0, LIMIT);
    } else if (strcmp(way, "epoll") == 0) {
        epoll_wait(epoll_create1(0), &(struct epoll_event){0}, 1, LIMIT);
    } else if (strcmp(way, "pipe") == 0) {
        CHECK(read(end_of_pipe, &(char){0}, 1) == 0);
    } else if (strcmp(way, "sleep") == 0) {
        usleep(LIMIT * 1000);
    } else if (strcmp(way, "work") == 0) {
        burn(LIMIT / 3);
        usleep(LIMIT * 1000);
    }
}

static OPAQUE void run_master(char **argv, int with_exec) {
    int ends[2];
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    signal(SIGCHLD, ignore);
    CHECK(pipe(ends) == 0);
    for (int i = 0; i < WORKERS; i++) {
        if (fork() == 0) {
            CHECK(!with_exec || execl(argv[0], argv[0], "serve", NULL) == 0);
            serve(argv);
            _exit(0);
        }
    }
    close(ends[1]);
    idle(argv[2], ends[0]);
    while (wait(NULL) > 0) {
    }
}

static void forking(char **argv) {
    run_master(argv, 0);
}

static void spawning(char **argv) {
    run_master(argv, 1);
}

/* The daemon's own parent is gone at once. */
static void daemonizing(char **argv) {
    int ends[2];
    CHECK(pipe(ends) == 0);
    const pid_t child = fork();
    if (child == 0) {
        if (setsid() > 0 && fork() == 0) {
            serve(argv);
        }
        _exit(0);
    }
    await_success(child);
    close(ends[1]);
    idle("pipe", ends[0]);
}

static OPAQUE void warm_up(void) {
    burn(50);
    dprintf(STDOUT_FILENO, "%d\n", getpid());
}

static OPAQUE void sleeping(void) {
    struct timespec rest = {.tv_nsec = 500000000};
    while (nanosleep(&rest, &rest) != 0) { /* a tick can meet the stop */
    }
}

static volatile sig_atomic_t was_continued;

static void note_continuation(int number) {
    was_continued = number;
}

static OPAQUE void running(void) {
    while (!was_continued) {
        burn(10);
    }
    burn(100);
}

/* It says when it is ready to be stopped. */
static OPAQUE void stoppable(char **argv) {
    const int sleeps = strcmp(argv[2], "sleeping") == 0;
    signal(SIGCONT, sleeps ? SIG_DFL : note_continuation);
    warm_up();
    (sleeps ? sleeping : running)();
}

static OPAQUE void *brief_job(void *unused) {
    burn(2);
    return unused;
}

static void brief_workers(char **argv) {
    for (int i = 0; i < 200; i++) {
        pthread_t thread;
        if (strcmp(argv[2], "threads") == 0) {
            CHECK(pthread_create(&thread, NULL, brief_job, NULL) == 0);
            pthread_join(thread, NULL);
        } else if (fork() == 0) {
            _exit(brief_job(NULL) != NULL);
        } else {
            wait(NULL);
        }
    }
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(serve),       CASE(forking),       CASE(spawning),
                                 CASE(daemonizing), CASE(brief_workers), CASE(stoppable)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
