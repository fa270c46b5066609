/* A program to sample from outside. It is built both static and dynamic. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pages.h"
#include "program.h"

OPAQUE static void in_main(void) {
    burn(100);
}

OPAQUE static void *in_thread(void *unused) {
    burn(100);
    return unused;
}

OPAQUE static void in_child(void) {
    burn(100);
}

/* Its frames take far more than the kernel copies of a stack. */
/* NOLINTNEXTLINE(misc-no-recursion) */
OPAQUE static void descend(int depth, int milliseconds) {
    volatile char ballast[1024];
    ballast[0] = 0;
    if (depth > 0) {
        descend(depth - 1, milliseconds);
    } else {
        burn(milliseconds);
    }
    sink += ballast[0];
}

OPAQUE static void in_kernel(void) {
    static char buffer[1 << 20];
    const int zeros = open("/dev/zero", O_RDONLY);
    for (const int64_t end = cpu_now() + 200000000; cpu_now() < end;) {
        CHECK(read(zeros, buffer, sizeof buffer) > 0);
    }
}

/* Any further arguments are a program for the child to become. */
static void family(char **argv) {
    pthread_t thread;
    const pid_t child = fork();
    if (child == 0) {
        in_child();
        _exit(argv[2] ? execv(argv[2], argv + 2) : 0);
    }
    CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0);
    in_main();
    CHECK(pthread_join(thread, NULL) == 0);
    await_success(child);
}

static void simple(char **argv) {
    in_main();
    exit(argv[2] ? (int)strtol(argv[2], NULL, 10) : 0);
}

static void deep(char **argv) {
    (void)argv;
    descend(200, 100);
}

OPAQUE static void overwrite_stack(void) {
    char bytes[256 << 10];
    for (int i = 0; i < 20; i++) {
        explicit_bzero(bytes, sizeof bytes);
    }
}

static void briefly_deep(char **argv) {
    (void)argv;
    for (const int64_t end = cpu_now() + 300000000; cpu_now() < end;) {
        descend(200, 0);
        overwrite_stack();
    }
}

static void large_heap(char **argv) {
    (void)argv;
    fill_pages((size_t)600 << 20);
}

static void kernel(char **argv) {
    (void)argv;
    in_main();
    in_kernel();
}

static void *briefly(void *unused) {
    burn(2);
    return unused;
}

static void brief_threads(char **argv) {
    (void)argv;
    for (int i = 0; i < 100; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, briefly, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
}

/* Says that it is ready, and waits for its input to end. */
OPAQUE static void await_word(void) {
    CHECK(write(STDOUT_FILENO, "ready\n", strlen("ready\n")) > 0);
    CHECK(poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1) == 1);
}

OPAQUE static void in_the_past(void) {
    burn(100);
}

static pthread_barrier_t start;

OPAQUE static void *in_old_thread(void *unused) {
    pthread_barrier_wait(&start);
    burn(100);
    return unused;
}

static void service(char **argv) {
    pthread_t thread;
    CHECK(pthread_barrier_init(&start, NULL, 2) == 0);
    CHECK(pthread_create(&thread, NULL, in_old_thread, NULL) == 0);
    in_the_past();
    await_word();
    pthread_barrier_wait(&start);
    family(argv);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void idle(char **argv) {
    (void)argv;
    await_word();
}

OPAQUE static uint64_t count_down(uint64_t rounds) {
    while (rounds-- > 0) {
        __asm__ volatile("");
    }
    return rounds;
}

/* Runs a copy of a function, which it has named in a perf map before anyone attaches. */
static void generated(char **argv) {
    enum { SIZE = 256 };
    char *code =
        mmap(NULL, SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[64];
    (void)argv;
    CHECK(code != MAP_FAILED && snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid()) > 0);
    memcpy(code, (const void *)count_down, SIZE);
    __builtin___clear_cache(code, code + SIZE);
    FILE *map = fopen(path, "w");
    CHECK(map && fprintf(map, "%lx %x copied\n", (unsigned long)code, SIZE) > 0 &&
          fclose(map) == 0);
    await_word();
    for (const int64_t end = cpu_now() + 100000000; cpu_now() < end;) {
        ((uint64_t(*)(uint64_t))code)(1000000);
    }
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(family),        CASE(simple),    CASE(deep), CASE(kernel),
                                 CASE(brief_threads), CASE(service),   CASE(idle), CASE(generated),
                                 CASE(briefly_deep),  CASE(large_heap)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
