/* Makes the system calls that a stop can disturb, and fails if any behaves as it would not alone.
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "program.h"

enum { SIZE = 1 << 20, TURNS = 300, WORK = 20000 };

static unsigned char sent[SIZE];
static unsigned char received[SIZE];

static void work_briefly(void) {
    for (int i = 0; i < WORK; i++) {
        sink += i;
    }
}

/* The kernel restarts neither of these after a stop. */
static void waits(char **argv) {
    const int poller = epoll_create1(0);
    const struct timespec brief = {.tv_nsec = 1000};
    struct epoll_event event;
    sigset_t none;
    (void)argv;
    sigemptyset(&none);
    for (int i = 0; i < 20 * TURNS; i++) {
        work_briefly();
        CHECK(sigtimedwait(&none, NULL, &brief) < 0 && errno == EAGAIN);
        CHECK(i % 20 > 0 || epoll_wait(poller, &event, 1, 1) == 0);
    }
}

static void *receive(void *socket) {
    for (int i = 0; i < 4 * TURNS; i++) {
        CHECK(recv(*(int *)socket, received, SIZE, MSG_WAITALL) == SIZE);
        CHECK(memcmp(sent, received, SIZE) == 0);
    }
    return NULL;
}

/* Each of these returns early if it meets a signal. */
static void transfers(char **argv) {
    static unsigned char zeros[SIZE];
    struct iovec parts[] = {
        {sent, 1000}, {sent + 1000, SIZE / 2}, {sent + 1000 + SIZE / 2, SIZE / 2 - 1000}};
    const struct msghdr message = {.msg_iov = parts, .msg_iovlen = 3};
    const int device = open("/dev/zero", O_RDONLY);
    int ends[2];
    pthread_t receiver;
    (void)argv;
    CHECK(getrandom(sent, SIZE, 0) == SIZE && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(pthread_create(&receiver, NULL, receive, &ends[1]) == 0);
    for (int i = 0; i < TURNS; i++) {
        CHECK(write(ends[0], sent, SIZE) == SIZE);
        CHECK(writev(ends[0], parts, 3) == SIZE);
        CHECK(send(ends[0], sent, SIZE, 0) == SIZE);
        CHECK(sendmsg(ends[0], &message, 0) == SIZE);
        CHECK(read(device, zeros, SIZE) == SIZE);
        CHECK(getrandom(zeros, SIZE / 8, 0) == SIZE / 8);
    }
    CHECK(pthread_join(receiver, NULL) == 0);
}

static atomic_int handled;

static void count_signal(int number, siginfo_t *info, void *context) {
    (void)number, (void)context;
    CHECK(info->si_value.sival_int == handled++);
}

/* Each arrives once, in order, and with its value. */
static void signals(char **argv) {
    (void)argv;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_sigaction = count_signal, .sa_flags = SA_SIGINFO},
              NULL);
    for (int i = 0; i < 1000 * TURNS; i++) {
        CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){.sival_int = i}) == 0 &&
              handled == i + 1);
    }
}

/* Its parent sees each of a busy child's stops, and its end. */
static void job_control(char **argv) {
    const pid_t child = fork();
    int status = 0;
    (void)argv;
    if (child == 0) {
        for (;;) {
            work_briefly();
        }
    }
    for (int i = 0; i < TURNS; i++) {
        usleep(1000);
        CHECK(kill(child, SIGSTOP) == 0 && waitpid(child, &status, WUNTRACED) == child);
        CHECK(WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP && kill(child, SIGCONT) == 0);
    }
    CHECK(kill(child, SIGTERM) == 0 && waitpid(child, &status, 0) == child && status == SIGTERM);
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(waits), CASE(transfers), CASE(signals), CASE(job_control)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
