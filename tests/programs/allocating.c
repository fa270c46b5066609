/* Allocates known amounts, in each way that there is. */
#include <malloc.h>
#include <pthread.h>
#include <seam/adapter.h>
#include <seam/allocator.h>
#include <ucontext.h>
#include <unistd.h>

#include "program.h"

enum { MEGABYTE = 1000 * 1000, SHARE = 60 * MEGABYTE };

static void *volatile block;

#define CHURN(name, size, call)                    \
    OPAQUE static void name(void) {                \
        for (int i = 0; i < SHARE / (size); i++) { \
            void *volatile got = (call);           \
            CHECK(got != NULL);                    \
            free(got);                             \
        }                                          \
    }

static void *align(size_t size) {
    void *got = NULL;
    return posix_memalign(&got, 64, size) == 0 ? got : NULL;
}

CHURN(by_malloc, 40, malloc(40))
CHURN(by_calloc, 600, calloc(6, 100))
CHURN(by_realloc, 3000, realloc(malloc(1000), 2000))
CHURN(by_reallocarray, 20000, reallocarray(block, 20, 1000))
CHURN(by_posix_memalign, 300000, align(300000))
CHURN(by_aligned_alloc, 640, aligned_alloc(64, 640))
CHURN(by_memalign, 1000, memalign(64, 1000))
CHURN(by_valloc, 5000, valloc(5000))
CHURN(by_pvalloc, 8192, pvalloc(8192))
CHURN(by_strndup, 50, strndup("a string of forty-nine letters, and a zero after it", 49 + sink))

static void family(char **argv) {
    (void)argv;
    by_malloc();
    by_calloc();
    by_realloc();
    by_reallocarray();
    by_posix_memalign();
    by_aligned_alloc();
    by_memalign();
    by_valloc();
    by_pvalloc();
    by_strndup();
}

/*
 * ---- What is live. Blocks of a megabyte are all sampled this early, so the figures are exact ----
 */

enum { COUNT = 20 };
static void *volatile kept[2 * COUNT];

OPAQUE static void keep(void) {
    for (int i = 0; i < COUNT; i++) {
        kept[i] = malloc(MEGABYTE); /* the line that leaks */
    }
}

OPAQUE static void borrow(void) {
    for (int i = COUNT; i < 2 * COUNT; i++) {
        kept[i] = malloc(2 * (size_t)MEGABYTE);
    }
}

static void *give_back(void *unused) {
    for (int i = COUNT; i < 2 * COUNT; i++) {
        free(kept[i]);
    }
    return unused;
}

static void in_thread(void *(*work)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

OPAQUE static void fail(void) {
    volatile size_t too_much = SIZE_MAX / 2;
    void *untouched = NULL;
    errno = 0;
    CHECK(!malloc(too_much) && errno == ENOMEM && !calloc(too_much, 3));
    CHECK(!realloc(kept[0], too_much) && posix_memalign(&untouched, 3, MEGABYTE) == EINVAL);
}

static void live(char **argv) {
    (void)argv;
    keep();
    borrow();
    in_thread(give_back);
    fail();
}

/* ---- Threads, processes and fibers ---- */

OPAQUE static void *work(void *unused) {
    keep();
    return unused;
}

OPAQUE static void start_child(char **argv, bool with_exec) {
    const pid_t child = fork();
    if (child == 0) {
        if (with_exec) {
            execle(argv[0], argv[0], "live", NULL, (char *[]){NULL});
        }
        give_back(NULL); /* its own copy alone */
        work(NULL);
        _exit(0);
    }
    await_success(child);
}

static void relatives(char **argv) {
    borrow();
    in_thread(work);
    start_child(argv, false);
    start_child(argv, true);
}

static void run_fiber(void) {
    work(NULL);
}

static void fiber(char **argv) {
    enum { ROOM = 4096, UNTOUCHED = 0x5a };
    static char stack[8 * ROOM];
    static ucontext_t outside;
    static ucontext_t inside;
    (void)argv;
    free(block = malloc(1)); /* binding it takes more stack than that */
    memset(stack, UNTOUCHED, sizeof stack);
    CHECK(getcontext(&inside) == 0);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, run_fiber, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
    for (size_t i = 0; i < sizeof stack - ROOM; i++) {
        CHECK(stack[i] == UNTOUCHED);
    }
}

/* ---- A VM's own allocator ---- */

static void *inner_allocate(size_t size) {
    seam_allocator_enter();
    void *got = malloc(size);
    seam_allocator_leave(got, size);
    return got;
}

OPAQUE static void through_two_layers(void) {
    for (int i = 0; i < SHARE / 100; i++) {
        seam_allocator_enter();
        char *got = (char *)inner_allocate(116) + 16;
        seam_allocator_leave(got, 100);
        seam_freed(got);
        free(got - 16);
    }
}

OPAQUE static void from_pool(void) {
    seam_allocator_enter();
    char *pool = block = malloc(2 * (size_t)SHARE);
    seam_allocator_leave(NULL, 0);
    for (size_t offset = 0; offset < SHARE; offset += 1000) {
        if (!seam_allocation_passes(1000)) {
            seam_allocated(pool + offset, 1000);
        }
    }
    for (size_t offset = 0; offset < SHARE; offset += 1000) {
        seam_moved(pool + offset, pool + SHARE + offset);
    }
    for (size_t offset = 0; offset < SHARE; offset += 2000) {
        if (!seam_free_passes(pool + SHARE + offset)) {
            seam_freed(pool + SHARE + offset);
        }
    }
}

static void vm(char **argv) {
    (void)argv;
    printf("%d\n", seam_wants_allocations());
    from_pool();
    through_two_layers();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
OPAQUE static void report_from_depth(int depth) {
    static char objects[40];
    if (depth > 0) {
        report_from_depth(depth - 1);
        return;
    }
    for (size_t i = 0; i < sizeof objects; i++) {
        seam_allocation_sampled(&objects[i], 1, 1);
    }
}

/* A VM that takes its own samples, on a stack that takes long to walk. */
static void deep_vm(char **argv) {
    (void)argv;
    report_from_depth(50000);
    through_two_layers();
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(family), CASE(live), CASE(relatives),
                                 CASE(fiber),  CASE(vm),   CASE(deep_vm)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
