/*
 * Calls past the limits of the call tree. The program keeps its own account of each function, by
 * the clock, and prints it beside what seam_read gives.
 */
#include <inttypes.h>
#include <pthread.h>
#include <seam/runtime.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "program.h"

enum { DOCUMENT, LIST, ITEM, TRAILER, TASK, NAME_COUNT };

static const char *const names[NAME_COUNT] = {"document", "list", "item", "trailer", "task"};

typedef struct Account {
    _Atomic int64_t count;
    _Atomic int64_t inclusive;
    _Atomic int64_t exclusive;
} Account;

static Account accounts[NAME_COUNT];
static unsigned flags; /* if the scopes are only counted, the accounts are in CPU time */
static _Thread_local int open_calls[NAME_COUNT];
static _Thread_local int innermost = -1;
static _Thread_local int64_t last_change;

/* Charges the time since the last change to the calls that are open. */
static void settle(void) {
    struct timespec time;
    clock_gettime(flags ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
    const int64_t now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    for (int name = 0; name < NAME_COUNT; name++) {
        accounts[name].inclusive += open_calls[name] ? now - last_change : 0;
        accounts[name].exclusive += name == innermost ? now - last_change : 0;
    }
    last_change = now;
}

static void change(int name, int step, int next_innermost) {
    settle();
    open_calls[name] += step;
    innermost = next_innermost;
}

typedef struct Call {
    int name;
    int outer;
    SeamToken token;
} Call;

static Call enter(int name) {
    const Call call = {name, innermost, seam_enter_named(names[name], flags)};
    change(name, 1, name);
    accounts[name].count++;
    seam_volume(name + 1);
    return call;
}

static void leave(Call call) {
    change(call.name, -1, call.outer);
    seam_leave(call.token);
}

/* Makes more paths than a tree holds, out of few names. */
static void fill(int depth) { /* NOLINT(misc-no-recursion) */
    static const char *const fillers[] = {"a", "b", "c", "d"};
    for (size_t i = 0; depth > 0 && i < 4; i++) {
        const SeamToken token = seam_enter_named(fillers[i], 0);
        fill(depth - 1);
        seam_leave(token);
    }
}

/* Lists and items in turn. The innermost list works, and then so does the item around it. */
static void nest(int name, int depth) { /* NOLINT(misc-no-recursion) */
    const Call call = enter(name);
    if (depth > 0) {
        nest(name == LIST ? ITEM : LIST, depth - 1);
    }
    if (depth <= 1) {
        burn(depth == 0 ? 60 : 30);
    }
    leave(call);
}

static void trailer(void) {
    const Call call = enter(TRAILER);
    burn(60);
    leave(call);
}

/* The outer list is in the tree, and those under it are not. */
static void wide(char **argv) {
    (void)argv;
    const Call document = enter(DOCUMENT);
    const Call list = enter(LIST);
    fill(8);
    nest(ITEM, 5);
    leave(list);
    nest(ITEM, 3);
    trailer();
    burn(30);
    leave(document);
}

static void deep_recursion(char **argv) {
    (void)argv;
    const Call document = enter(DOCUMENT);
    nest(LIST, 300);
    trailer();
    leave(document);
}

static void deep_chain(char **argv) {
    const Call document = enter(DOCUMENT);
    const SeamToken first = seam_mark();
    for (int i = 0; i < 4200; i++) {
        char name[16];
        snprintf(name, sizeof name, "link %d", i);
        seam_enter_named(name, 0);
    }
    deep_recursion(argv);
    seam_leave(first);
    leave(document);
}

static void *run_wide(void *unused) {
    wide(unused);
    return NULL;
}

static void threads(char **argv) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_wide, NULL) == 0);
    wide(argv);
    pthread_join(thread, NULL);
}

/* The task is suspended while the trailer runs, and goes on under a list. */
static void fibers(char **argv) {
    (void)argv;
    SeamFiber *fiber = seam_fiber_create();
    const Call document = enter(DOCUMENT);
    fill(8);
    seam_fiber_resume(fiber);
    Call task = enter(TASK);
    nest(LIST, 2);
    change(TASK, -1, DOCUMENT);
    seam_fiber_suspend(fiber);
    trailer();
    const Call list = enter(LIST);
    seam_fiber_resume(fiber);
    change(TASK, 1, TASK);
    burn(60);
    task.outer = LIST;
    leave(task);
    seam_fiber_destroy(fiber);
    leave(list);
    leave(document);
}

static void cleared(char **argv) {
    const Call document = enter(DOCUMENT);
    fill(8);
    const Call task = enter(TASK);
    nest(LIST, 2);
    settle();
    seam_clear();
    memset(accounts, 0, sizeof accounts);
    deep_recursion(argv);
    leave(task);
    leave(document);
}

static void print_accounts(void) {
    for (int name = 0; name < NAME_COUNT; name++) {
        const Account *own = &accounts[name];
        SeamFigures read = {.size = sizeof read};
        seam_read(names[name], &read);
        printf("%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " ", names[name], own->count,
               own->count * (name + 1), own->inclusive, own->exclusive);
        printf("%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 "\n", read.count, read.volume,
               read.inclusive, read.exclusive);
    }
    fflush(stdout);
}

static void killed(char **argv) {
    (void)argv;
    enter(DOCUMENT);
    fill(8);
    enter(LIST);
    nest(ITEM, 1);
    settle();
    seam_stop();
    print_accounts();
    raise(SIGKILL);
}

static void collect(void) {
    SEAM_PHASE("collect", SEAM_LAYER_GC);
    trailer();
}

static void phases(char **argv) {
    (void)argv;
    fill(8);
    collect();
    collect();
    SeamFigures phase = {.size = sizeof phase};
    CHECK(seam_read("collect", &phase) && phase.count == 2);
    CHECK(phase.largest >= phase.inclusive / 2 - 1 && phase.largest < phase.inclusive);
}

/* Every pair of these names is a new path and a new caller. */
static void many_callers(char **argv) {
    enum { NAMES = 700, MOST_KILOBYTES = 64 << 10 };
    const Call document = enter(DOCUMENT);
    static char texts[NAMES][8];
    for (int i = 0; i < NAMES; i++) {
        snprintf(texts[i], sizeof texts[i], "n%d", i);
    }
    for (int i = 0; i < NAMES * NAMES; i++) {
        const SeamToken token = seam_enter_named(texts[i / NAMES], 0);
        seam_enter_named(texts[i % NAMES], 0);
        seam_leave(token);
    }
    struct rusage usage;
    CHECK(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < MOST_KILOBYTES);
    deep_recursion(argv);
    leave(document);
}

static void many_names(char **argv) {
    (void)argv;
    const Call document = enter(DOCUMENT);
    for (int i = 0; i < 120000; i++) {
        char name[16];
        snprintf(name, sizeof name, "n%d", i);
        seam_leave(seam_enter_named(name, 0));
    }
    leave(document);
}

/* Half of the elapsed time is asleep. */
static void sleeps(char **argv) {
    (void)argv;
    nest(LIST, 0);
    usleep(200000);
    trailer();
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(wide),       CASE(deep_recursion), CASE(deep_chain),
                                 CASE(threads),    CASE(fibers),         CASE(cleared),
                                 CASE(killed),     CASE(phases),         CASE(many_callers),
                                 CASE(many_names), CASE(sleeps)};
    flags = argc > 2 && strcmp(argv[2], "timed") == 0 ? SEAM_TIMED : 0;
    const int status = RUN_CASE(cases, argv);
    print_accounts();
    return status;
}
