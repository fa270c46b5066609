/* Programs that use time or memory where a profile may not look. */
#include <pthread.h>
#include <sched.h>
#include <seam/runtime.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pages.h"
#include "program.h"

enum { BLOCK_SIZE = 1000000, BLOCK_COUNT = 20 };

static OPAQUE void work(char **argv) {
    (void)argv;
    burn(200);
}

static atomic_int is_thread_done;

static int run_bare_thread(void *unused) {
    (void)unused;
    burn(400);
    is_thread_done = 1;
    return 0;
}

static void bare_thread(char **argv) {
    static _Alignas(16) char stack[64 << 10];
    CHECK(clone(run_bare_thread, stack + sizeof stack,
                CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD, NULL) > 0);
    work(argv);
    while (!is_thread_done) {
        usleep(10000);
    }
    usleep(200000); /* for Seam to read the process's clock */
}

static ssize_t write_slowly(void *cookie, const char *bytes, size_t size) {
    (void)cookie;
    (void)bytes;
    burn(1);
    return (ssize_t)size;
}

/* Streams are flushed after all destructors. Each child works for less than a tick there. */
static void late_work(char **argv) {
    (void)argv;
    for (int i = 0; i < 300; i++) {
        const pid_t child = fork();
        if (child == 0) {
            fputc('.', fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly}));
            exit(0);
        }
        await_success(child);
    }
}

static void large_heap(char **argv) {
    (void)argv;
    fill_pages((size_t)600 << 20);
}

static void own_allocator(char **argv) {
    fill_pages((size_t)100 << 20);
    work(argv);
}

static pthread_barrier_t arena_is_empty;

/* It frees all but its last block, which keeps the rest resident, and then stays with its arena. */
static void *fill_arena(void *unused) {
    enum { COUNT = 50000, SIZE = 1000 };
    static void *volatile small[COUNT];
    for (int i = 0; i < COUNT; i++) {
        small[i] = memset(malloc(SIZE), 1, SIZE);
    }
    for (int i = 0; i < COUNT - 1; i++) {
        free(small[i]);
    }
    pthread_barrier_wait(&arena_is_empty);
    pause();
    return unused;
}

static void growing_arenas(char **argv) {
    pthread_barrier_init(&arena_is_empty, NULL, 2);
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&(pthread_t){0}, NULL, fill_arena, NULL) == 0);
        pthread_barrier_wait(&arena_is_empty);
    }
    work(argv);
}

/* The kernel then keeps the child's time from its parent. */
static void unawaited_child(char **argv) {
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0) {
        work(argv);
        exit(0);
    }
    CHECK(wait(NULL) < 0);
}

/* ---- What is live at the end ---- */

static void *volatile blocks[BLOCK_COUNT];

static OPAQUE void fill(void) {
    for (int i = 0; i < BLOCK_COUNT; i++) {
        blocks[i] = malloc(BLOCK_SIZE);
    }
}

static void empty(void) {
    for (int i = 0; i < BLOCK_COUNT; i++) {
        free(blocks[i]);
    }
}

static void freed_by_work(char **argv) {
    (void)argv;
    fill();
    empty();
}

static void freed_by_exit(char **argv) {
    (void)argv;
    fill();
    CHECK(atexit(empty) == 0);
}

static void freed_by_teardown(char **argv) {
    (void)argv;
    fill();
    seam_teardown_begin();
    empty();
    seam_teardown_end();
}

static void work_after_teardown(char **argv) {
    freed_by_teardown(argv);
    freed_by_work(argv);
}

static void routine_teardowns(char **argv) {
    for (int i = 0; i < 5; i++) {
        freed_by_teardown(argv);
    }
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(work),
                                 CASE(bare_thread),
                                 CASE(large_heap),
                                 CASE(late_work),
                                 CASE(own_allocator),
                                 CASE(growing_arenas),
                                 CASE(unawaited_child),
                                 CASE(freed_by_work),
                                 CASE(freed_by_exit),
                                 CASE(freed_by_teardown),
                                 CASE(work_after_teardown),
                                 CASE(routine_teardowns)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
