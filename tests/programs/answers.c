/* Programs with a known answer that profilers have got wrong. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "program.h"

OPAQUE static void *share(void *unused) {
    burn(200);
    return unused;
}

static void equal_threads(char **argv) {
    (void)argv;
    pthread_t threads[6];
    for (int i = 0; i < 6; i++) {
        CHECK(pthread_create(&threads[i], NULL, share, NULL) == 0);
    }
    for (int i = 0; i < 6; i++) {
        pthread_join(threads[i], NULL);
    }
}

/*
 * The arguments are pairs of a library and its function. Prints where each was loaded. A library in
 * the current directory is deleted before it runs.
 */
static void load_in_turn(char **argv) {
    burn(50); /* the first tick moves a page of the recorder's */
    for (char **pair = argv + 2; *pair; pair += 2) {
        void *library = dlopen(pair[0], RTLD_NOW);
        CHECK(library != NULL);
        void (*function)(void) = (void (*)(void))dlsym(library, pair[1]);
        printf("%p\n", (void *)function);
        CHECK(function && (pair[0][0] == '/' || (usleep(500000) == 0 && unlink(pair[0]) == 0)) &&
              chdir("/") == 0);
        function();
        CHECK(dlclose(library) == 0);
    }
}

OPAQUE static void handler(int number) {
    (void)number;
    share(NULL);
}

OPAQUE static void in_signal_handler(char **argv) {
    (void)argv;
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    CHECK(sigaction(SIGUSR1, NULL, &action) == 0 && sigismember(&action.sa_mask, SIGURG));
    raise(SIGUSR1);
}

OPAQUE static void read_clock(char **argv) {
    (void)argv;
    struct timespec now;
    for (const int64_t end = cpu_now() + 200000000; cpu_now() < end;) {
        for (int i = 0; i < 10000; i++) {
            clock_gettime(CLOCK_MONOTONIC, &now);
        }
    }
}

OPAQUE static void touch(char *memory, size_t size) {
    for (size_t i = 0; i < size; i += 4096) {
        memory[i] = 1;
    }
}

static void page_faults(char **argv) {
    (void)argv;
    const size_t size = (size_t)16 << 20;
    for (const int64_t end = cpu_now() + 400000000; cpu_now() < end;) {
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        touch(memory, size);
        munmap(memory, size);
    }
    share(NULL);
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(equal_threads), CASE(load_in_turn), CASE(in_signal_handler),
                                 CASE(read_clock), CASE(page_faults)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
