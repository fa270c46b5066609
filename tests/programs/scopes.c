/*
 * A program that links libseam. Most cases check their own figures, and the tests then check the
 * profile.
 */
#include <pthread.h>
#include <seam/runtime.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>

#include "program.h"

enum { MILLISECOND = 1000000 };

static jmp_buf escape;

static SeamFigures figures_of(const char *name) {
    SeamFigures figures = {.size = sizeof figures};
    seam_read(name, &figures);
    return figures;
}

static int64_t wall_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

OPAQUE static void crunch(void) {
    burn(100);
}

OPAQUE static void next_token(void) {
    SEAM_COUNTED("lexer/next");
    seam_volume(3);
}

OPAQUE static void parse_header(void) {
    SEAM_SCOPE("http/header");
    for (int i = 0; i < 1000; i++) {
        next_token();
    }
    crunch();
}

OPAQUE static void parse_message(void) {
    SEAM_SCOPE("http/message");
    seam_volume_from(5000000000);
    parse_header();
    parse_header();
    {
        SEAM_COUNTED("http/body");
        crunch();
    }
    seam_volume_to(11000000000);
}

/* It is run both with and without profiling, so it checks nothing. */
static void nested(char **argv) {
    (void)argv;
    parse_message();
    seam_count("bytes", 10);
    seam_count("bytes", 30);
    seam_event("reset");
    seam_gauge("queue", 8);
    seam_gauge("queue", 2);
    seam_fact("heap size", 4096);
    SEAM_PHASE("minor GC", SEAM_LAYER_GC);
    crunch();
}

static void read_and_save(char **argv) {
    SeamFigures figures = {.size = sizeof figures};
    seam_report(stdout, NULL);
    nested(argv);
    CHECK(seam_start(NULL) && !seam_read("http/header", &figures));
    const int64_t start = wall_now();
    nested(argv);
    const int64_t elapsed = wall_now() - start;
    seam_stop();
    nested(argv);
    const SeamFigures message = figures_of("http/message");
    const SeamFigures header = figures_of("http/header");
    CHECK(header.count == 2 && header.is_timed && header.inclusive >= 190 * MILLISECOND);
    CHECK(message.inclusive < elapsed &&
          llabs(message.inclusive - header.inclusive - message.exclusive) < 10);
    CHECK(message.volume == 6000000000 && figures_of("lexer/next").volume == 6000);
    CHECK(!figures_of("http/body").is_timed && figures_of("bytes").volume == 40);
    CHECK(figures_of("queue").last == 2 && figures_of("queue").largest == 8 &&
          figures_of("heap size").last == 4096);
    seam_report(stdout, &(SeamReportOptions){
                            .size = sizeof(SeamReportOptions), .top = 2, .sort = SEAM_BY_COUNT});
    CHECK(!seam_save("missing/run.seam") && errno == ENOENT && seam_save("run.seam"));
}

/* Small enough for the compiler to inline it into itself. */
static int fib(int n) { /* NOLINT(misc-no-recursion) */
    SEAM_SCOPE("fib");
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void list(int depth);

static void item(int depth) { /* NOLINT(misc-no-recursion) */
    SEAM_SCOPE("item");
    list(depth - 1);
}

static void list(int depth) { /* NOLINT(misc-no-recursion) */
    SEAM_SCOPE("list");
    seam_volume_from(10000 - depth);
    if (depth > 0) {
        item(depth);
    }
    seam_volume_to(10000 + depth);
}

static void recursion(char **argv) {
    (void)argv;
    const int64_t start = wall_now();
    CHECK(fib(25) == 75025);
    list(10000);
    const int64_t elapsed = wall_now() - start;
    CHECK(figures_of("fib").count == 242785 && figures_of("list").count == 10001 &&
          figures_of("item").count == 10000);
    CHECK(figures_of("fib").inclusive + figures_of("list").inclusive < elapsed + elapsed / 100);
    CHECK(figures_of("list").volume == 20000);
    {
        SEAM_COUNTED("list"); /* another site of that name */
        seam_volume_from(0);
        list(1);
        seam_volume_to(0);
    }
    CHECK(figures_of("list").volume == 20000);
}

OPAQUE static void fail(int depth) { /* NOLINT(misc-no-recursion) */
    SEAM_SCOPE("fail");
    if (depth > 0) {
        fail(depth - 1);
    }
    if (depth >= 0) {
        longjmp(escape, 1);
    }
}

OPAQUE static void recover(void) {
    SEAM_SCOPE("recover");
}

static void jumps(char **argv) {
    (void)argv;
    SEAM_SCOPE("outer");
    const SeamToken mark = seam_mark();
    for (volatile int i = 0; i < 1000; i++) {
        if (setjmp(escape) == 0) {
            fail(i % 3);
        }
        if (i % 2) {
            recover();
        }
    }
    CHECK(seam_mark() == mark);
    if (setjmp(escape) == 0) {
        fail(5);
    }
    seam_leave(mark);
    CHECK(seam_mark() == mark);
    crunch();
}

static SeamFunction define(const char *name) {
    return seam_function_define(&(SeamFunctionInfo){.size = sizeof(SeamFunctionInfo),
                                                    .name = name,
                                                    .prefix = "demo",
                                                    .separator = "/",
                                                    .file = "demo.scm",
                                                    .line = 7});
}

static SeamPosition locate(const void *offset) {
    return (SeamPosition){.line = 9, .offset = *(const uint32_t *)offset};
}

OPAQUE static SeamToken push_call(SeamFunction function) {
    return seam_enter(function, 0);
}

OPAQUE static void tail_calls(char **argv) {
    (void)argv;
    static const uint32_t offset = 42;
    const SeamFunction functions[] = {define("even"), define("odd")};
    SeamToken token = seam_enter(functions[0], 0);
    for (int i = 1; i < 1000000; i++) {
        token = seam_tail_call(token, functions[i % 2], 0);
    }
    CHECK(token == 1 && figures_of("demo/odd").count == 500000 &&
          figures_of("even").count == 500000);
    seam_watch(push_call(functions[0]), locate, &offset);
    burn(100);
    crunch();
    seam_leave(token);
}

static void *count_in_thread(void *unused) {
    for (int i = 0; i < 100000; i++) {
        next_token();
    }
    parse_header();
    return unused;
}

static void threads(char **argv) {
    (void)argv;
    pthread_t ids[4];
    for (int i = 0; i < 4; i++) {
        CHECK(pthread_create(&ids[i], NULL, count_in_thread, NULL) == 0);
    }
    for (int i = 0; i < 4; i++) {
        pthread_join(ids[i], NULL);
    }
    CHECK(figures_of("lexer/next").count == 404000);
}

static ucontext_t scheduler;
static ucontext_t task;
static int64_t task_time;

OPAQUE static void run_task(void) {
    SEAM_SCOPE("task");
    crunch();
    swapcontext(&task, &scheduler);
    crunch();
}

static void resume_task(SeamFiber *fiber) {
    SEAM_SCOPE("schedule");
    task_time -= wall_now();
    seam_fiber_resume(fiber);
    swapcontext(&scheduler, &task);
    seam_fiber_suspend(fiber);
    task_time += wall_now();
}

static void fibers(char **argv) {
    (void)argv;
    static char stack[1 << 16];
    SeamFiber *fiber = seam_fiber_create();
    getcontext(&task);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    task.uc_link = &scheduler;
    makecontext(&task, run_task, 0);
    resume_task(fiber);
    parse_header();
    resume_task(fiber);
    seam_fiber_destroy(fiber);
    const SeamFigures figures = figures_of("task");
    CHECK(figures.count == 1 && figures.inclusive > 190 * MILLISECOND &&
          figures.inclusive < task_time + task_time / 100);
}

static void mid_run(char **argv) {
    (void)argv;
    SEAM_SCOPE("before the start");
    {
        SEAM_PROFILE_BLOCK((&(SeamOptions){
            .size = sizeof(SeamOptions), .without_sampling = true, .save_at_exit = "run.seam"}));
        SEAM_SCOPE("open");
        next_token();
        seam_fact("kept", 1);
        crunch();
        const int64_t start = wall_now();
        seam_clear();
        seam_stop();
        const int64_t elapsed = wall_now() - start;
        parse_header();
        CHECK(figures_of("open").inclusive <= elapsed && figures_of("lexer/next").count == 0 &&
              figures_of("kept").last == 1);
        CHECK(seam_start(&(SeamOptions){.size = sizeof(SeamOptions), .without_sampling = true}));
        parse_header();
    }
    CHECK(!seam_is_on());
    parse_header();
    CHECK(figures_of("http/header").count == 1 && figures_of("before the start").count == 0);
}

static void killed(char **argv) {
    (void)argv;
    SEAM_SCOPE("open");
    parse_header();
    raise(SIGKILL);
}

static void forks(char **argv) {
    (void)argv;
    SEAM_SCOPE("open");
    for (int i = 0; i < 300; i++) {
        next_token();
        const pid_t child = fork();
        if (child == 0) {
            next_token();
            _exit(0);
        }
        await_success(child);
    }
}

static void branch(int depth) { /* NOLINT(misc-no-recursion) */
    static const char *const names[] = {"a", "b", "c", "\033[2Jd"};
    for (int i = 0; i < 4 && depth > 0; i++) {
        const SeamToken token = seam_enter_named(names[i], SEAM_TIMED);
        branch(depth - 1);
        seam_leave(token);
    }
}

static void many_paths(char **argv) {
    (void)argv;
    branch(9);
    CHECK(figures_of("a").count == 87381);
    seam_report(stdout, NULL);
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(nested), CASE(read_and_save), CASE(recursion),
                                 CASE(jumps),  CASE(tail_calls),    CASE(threads),
                                 CASE(fibers), CASE(mid_run),       CASE(killed),
                                 CASE(forks),  CASE(many_paths)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
