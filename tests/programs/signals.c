/* Programs that depend on their own masks, signal stacks and contexts. Each checks itself. */
#undef _FORTIFY_SOURCE
/* NOLINTNEXTLINE(bugprone-reserved-identifier): longjmp then checks the stack */
#define _FORTIFY_SOURCE 2

#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "arch/arch.h"
#include "program.h"

enum { PAGE = 4096, STACK_SIZE = 64 << 10, TICK_SIGNAL = 32 };

static volatile sig_atomic_t signal_count;
static sigjmp_buf place;
static ucontext_t caller;
static ucontext_t fiber;
static stack_t alternate;

OPAQUE static void work(char **argv) {
    (void)argv;
    burn(200);
}

static void count_signal(int number) {
    (void)number;
    signal_count++;
}

/* ---- Masks ---- */

static bool is_same_set(const sigset_t *left, const sigset_t *right) {
    return memcmp(left, right, sizeof(uint64_t)) == 0;
}

static sigset_t current_mask(void) {
    sigset_t mask;
    sigemptyset(&mask);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    return mask;
}

/* Returns the mask that results. */
static sigset_t block_all_but(int number) {
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, number);
    sigprocmask(SIG_SETMASK, &set, NULL);
    sigdelset(&set, SIGKILL);
    sigdelset(&set, SIGSTOP);
    return set;
}

static sigset_t expected_mask;

static void compare_context(int number, siginfo_t *info, void *context) {
    (void)info;
    CHECK(is_same_set(&((ucontext_t *)context)->uc_sigmask, &expected_mask));
    count_signal(number);
}

/* SBCL compares masks so. */
static void masks_in_contexts(char **argv) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = compare_context, .sa_flags = SA_SIGINFO},
              NULL);
    expected_mask = block_all_but(SIGUSR1);
    CHECK(raise(SIGUSR1) == 0 && signal_count == 1);
    CHECK(getcontext(&caller) == 0 && is_same_set(&caller.uc_sigmask, &expected_mask));
    work(argv);
    sigset_t pending;
    CHECK(sigemptyset(&pending) == 0 && sigpending(&pending) == 0 && sigisemptyset(&pending));
}

static void jump_restores_mask(char **argv) {
    if (sigsetjmp(place, 1) == 0) {
        block_all_but(SIGUSR1);
        siglongjmp(place, 1);
    }
    const sigset_t mask = current_mask();
    signal(SIGURG, count_signal);
    CHECK(sigisemptyset(&mask) && raise(SIGURG) == 0 && signal_count == 1);
    work(argv);
}

static void work_and_poll(void) {
    sigset_t none;
    sigemptyset(&none);
    work(NULL);
    CHECK(ppoll(NULL, 0, &(struct timespec){.tv_nsec = 1000000}, &none) == 0);
}

static void masked_fiber(char **argv) {
    (void)argv;
    static char stack[STACK_SIZE];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &caller;
    sigfillset(&fiber.uc_sigmask);
    makecontext(&fiber, work_and_poll, 0);
    swapcontext(&caller, &fiber);
}

/* ---- Alternate stacks ---- */

/* With a guard page below it. */
static void install_stack(size_t size, int flags) {
    char *memory =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory, PAGE, PROT_NONE);
    alternate = (stack_t){.ss_sp = memory + PAGE, .ss_size = size, .ss_flags = flags};
    CHECK(sigaltstack(&alternate, NULL) == 0);
}

static void handle_on_stack(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    CHECK(sigaction(number, &action, NULL) == 0 && sigaction(number, NULL, &action) == 0);
    CHECK(action.sa_handler == handler && !(action.sa_flags & SA_SIGINFO));
}

static size_t room_below(const void *frame) {
    return (uintptr_t)frame - (uintptr_t)alternate.ss_sp;
}

static void work_at_the_bottom(int number) {
    enum { ROOM_TO_WORK = 768 };
    stack_t seen;
    CHECK(room_below(&seen) < alternate.ss_size);
    CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == alternate.ss_sp &&
          seen.ss_flags == SS_ONSTACK);
    CHECK(sigaltstack(&alternate, NULL) == -1 && errno == EPERM);
    volatile char *bottom = __builtin_alloca(room_below(&seen) - ROOM_TO_WORK);
    *bottom = (char)number;
    work(NULL);
}

static void full_signal_stack(char **argv) {
    (void)argv;
    burn(0); /* binds clock_gettime, which takes more stack than the handler leaves */
    install_stack(STACK_SIZE, 0);
    handle_on_stack(SIGUSR1, work_at_the_bottom);
    raise(SIGUSR1);
    CHECK(signal(SIGUSR1, SIG_DFL) == work_at_the_bottom);
}

static void work_below_a_megabyte(int number) {
    volatile char buffer[1 << 20];
    for (size_t i = sizeof buffer; i > 0; i -= PAGE) {
        buffer[i - 1] = (char)number;
    }
    work(NULL);
}

static void no_signal_stack(char **argv) {
    (void)argv;
    handle_on_stack(SIGUSR1, work_below_a_megabyte);
    raise(SIGUSR1);
}

static void freed_signal_stack(char **argv) {
    install_stack(STACK_SIZE, 0);
    munmap(alternate.ss_sp, alternate.ss_size);
    work(argv);
}

static void jump_back(int number) {
    siglongjmp(place, number);
}

OPAQUE static void fault_and_recover(void) {
    volatile char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigsetjmp(place, 1) == 0) {
        CHECK(*page * 0);
    }
}

/* The jump goes to a lower address, which libc allows only from the alternate stack. */
static void jump_off_signal_stack(char **argv) {
    char memory[STACK_SIZE];
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL) == 0);
    handle_on_stack(SIGSEGV, jump_back);
    fault_and_recover();
    work(argv);
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static void check_own_stack(int number) {
    CHECK(room_below(&number) < alternate.ss_size);
    signal_count++;
}

/* Each signal finds the sums in vector registers, which its frame holds. */
static void signals_keep_registers(char **argv) {
    timer_t timer;
    install_stack(STACK_SIZE, 0);
    handle_on_stack(SIGALRM, check_own_stack);
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 300000}}, NULL);
    while (signal_count < 300) {
        double sum = 0;
        for (int i = 0; i < 1000000; i++) {
            sum += i;
        }
        CHECK(sum == 499999500000.0);
    }
    timer_delete(timer);
    work(argv);
}

static void disarming_signal_stack(char **argv) {
    const int autodisarm = (int)(1U << 31);
    install_stack(STACK_SIZE, autodisarm);
    handle_on_stack(SIGUSR1, check_own_stack);
    CHECK(raise(SIGUSR1) == 0 && raise(SIGUSR1) == 0 && signal_count == 2);
    work(argv);
}

static void refused_signal_stacks(char **argv) {
    stack_t stack = {.ss_sp = &stack, .ss_size = 100};
    CHECK(sigaltstack(&stack, NULL) == -1 && errno == ENOMEM);
    stack.ss_flags = 77;
    CHECK(sigaltstack(&stack, NULL) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_sigaltstack, NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
    work(argv);
}

/* ---- The signal that libc keeps for itself ---- */

static atomic_int cleanups;
static atomic_int started;

static void clean_up(void *unused) {
    (void)unused;
    cleanups++;
}

static void *wait_for_cancellation(void *is_busy) {
    pthread_cleanup_push(clean_up, NULL);
    /* NOLINTNEXTLINE(cert-pos47-c) */
    pthread_setcanceltype(is_busy ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, NULL);
    started++;
    for (;;) {
        sink += is_busy ? 1 : pause();
    }
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel_threads(char **argv) {
    enum { THREADS = 20 };
    for (int i = 0; i < THREADS; i++) {
        pthread_t thread;
        void *result = NULL;
        CHECK(pthread_create(&thread, NULL, wait_for_cancellation, i % 2 ? argv : NULL) == 0);
        while (started <= i) {
            usleep(500);
        }
        CHECK(setgid(getgid()) == 0); /* libc tells the other threads by its second signal */
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
    CHECK(cleanups == THREADS);
    work(argv);
}

/* As Chromium does before it starts a program. */
static void reset_by_number(char **argv) {
    const uint64_t all = ~UINT64_C(0);
    const uint64_t default_action[4] = {0};
    for (int number = 1; number < NSIG; number++) {
        syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof all);
    }
    CHECK(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    work(argv);
}

static void mask_behind_libc(uint64_t mask) {
    arch_syscall(SYS_rt_sigprocmask, (const long[6]){SIG_SETMASK, (long)&mask, 0, sizeof mask});
}

OPAQUE static void work_unseen(void) {
    mask_behind_libc(~UINT64_C(0));
    burn(100);
    mask_behind_libc(0);
}

static void block_behind_libc(char **argv) {
    burn(5);
    work_unseen();
    work(argv);
}

static void fill_signal_queue(char **argv) {
    CHECK(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){20, 20}) == 0);
    block_behind_libc(argv);
}

static void die_of_sigio(char **argv) {
    work(argv);
    raise(SIGIO);
}

static const char *reporting_way;

static void start_reporter(int number) {
    (void)number;
    if (strcmp(reporting_way, "exec") == 0) {
        execlp("echo", "echo", "reported", NULL);
    }
    _exit(system("echo reported")); /* NOLINT(cert-env33-c) */
}

/* Its stack has 5 kB beside the kernel's frame, as the classic 8 kB leave. */
static void report_crash(char **argv) {
    enum { GUARD = 64 << 10 };
    const size_t size = (size_t)sysconf(_SC_MINSIGSTKSZ) + (5 << 10);
    char *memory =
        mmap(NULL, GUARD + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, GUARD, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory + GUARD, .ss_size = size}, NULL) == 0);
    reporting_way = argv[2];
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = start_reporter, .sa_flags = SA_ONSTACK},
              NULL);
    *(volatile char *)memory = 0;
}

static int sleep_until_killed(void *unused) {
    (void)unused;
    arch_syscall(SYS_prctl, (const long[6]){PR_SET_PDEATHSIG, SIGKILL});
    return (int)arch_syscall(SYS_ppoll, (const long[6]){0});
}

/* The sleeper keeps the old address space, and so the mapping of the perf event. */
static void exec_behind_libc(char **argv) {
    static _Alignas(16) char stack[16 << 10];
    work(argv);
    CHECK(clone(sleep_until_killed, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) > 0);
    const char *script = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done";
    const char *words[] = {"sh", "-c", script, NULL};
    arch_syscall(SYS_execve, (const long[6]){(long)"/bin/sh", (long)words, (long)&words[3]});
}

/* ---- A kernel that throttles perf events to one tick in each of its own ---- */

static struct {
    void (*handler)(int, siginfo_t *, void *);
    uint64_t rest[3];
} tick_action;

static void throttle(int number, siginfo_t *info, void *context) {
    static long last_jiffy;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (info->si_code == POLL_IN && now.tv_nsec == last_jiffy) {
        signal_count++;
        return;
    }
    last_jiffy = info->si_code == POLL_IN ? now.tv_nsec : last_jiffy;
    tick_action.handler(number, info, context);
}

static void throttled(char **argv) {
    arch_syscall(SYS_rt_sigaction, (const long[6]){TICK_SIGNAL, 0, (long)&tick_action, 8});
    __typeof__(tick_action) gate = tick_action;
    gate.handler = throttle;
    arch_syscall(SYS_rt_sigaction, (const long[6]){TICK_SIGNAL, (long)&gate, 0, 8});
    for (int i = 0; i < 4; i++) {
        work(argv);
    }
    CHECK(signal_count > 0);
}

int main(int argc, char **argv) {
    static const Case cases[] = {
        CASE(masks_in_contexts),     CASE(jump_restores_mask),     CASE(masked_fiber),
        CASE(full_signal_stack),     CASE(no_signal_stack),        CASE(freed_signal_stack),
        CASE(jump_off_signal_stack), CASE(signals_keep_registers), CASE(disarming_signal_stack),
        CASE(refused_signal_stacks), CASE(cancel_threads),         CASE(reset_by_number),
        CASE(block_behind_libc),     CASE(fill_signal_queue),      CASE(die_of_sigio),
        CASE(exec_behind_libc),      CASE(report_crash),           CASE(throttled)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
