/*
 * The recorder goes to the kernel directly. Through libc it would change errno, hit cancellation
 * points, and run whatever the program has put in place of close, mmap or clock_gettime.
 */
#pragma once

#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "arch/arch.h"

/* Arguments are longs, so pointers need a cast. Failure is a negative errno. */
#define SYSCALL(name, ...) sys_call(SYS_##name, (const long[6]){__VA_ARGS__})
long sys_call(long number, const long arguments[6]);

/*
 * The calling thread has turned on syscall user dispatch, which makes a system call raise SIGSYS
 * while this byte says so. Ours then get past it. NULL if dispatch is off. Call
 * walker_thread_forbid first.
 */
void sys_set_dispatch_selector(volatile char *selector);

/* Initial-exec, because the other TLS models may call malloc on first use. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/*
 * For a large variable. The linker puts these last, so that the small ones share a page: a page
 * fault is the dearest thing that the recorder does to a brief process.
 */
#define LARGE __attribute__((section(".bss.large")))

enum { NANOSECONDS_PER_SECOND = 1000000000 };

/* The kernel's signal set: one bit a signal. */
typedef uint64_t SignalBits;

static inline SignalBits signal_bit(int number) {
    return UINT64_C(1) << (number - 1);
}

/* glibc's sigset_t starts with the kernel's. */
static inline SignalBits *signal_bits(const sigset_t *set) {
    return (SignalBits *)set->__val;
}

/* The kernel's struct sigaction. */
typedef struct KernelAction {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    SignalBits mask;
} KernelAction;

/* Sets the action unless `action` is NULL, and returns it as it was. */
static inline KernelAction sys_action(int number, const KernelAction *action) {
    KernelAction old = {0};
    SYSCALL(rt_sigaction, number, (long)action, (long)&old, sizeof old.mask);
    return old;
}

/* Returns the mask as it was. */
static inline SignalBits sys_mask(int how, SignalBits set) {
    SignalBits old = 0;
    SYSCALL(rt_sigprocmask, how, (long)&set, (long)&old, sizeof set);
    return old;
}

static inline int64_t sys_clock(clockid_t clock) {
    struct timespec now = {0};
    SYSCALL(clock_gettime, clock, (long)&now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

/* Sends the calling thread a signal that it has taken, as it came. */
static inline void sys_resend(const siginfo_t *info) {
    SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid, 0), SYSCALL(gettid, 0), info->si_signo, (long)info);
}

static inline pid_t sys_pid(void) {
    return (pid_t)SYSCALL(getpid, 0);
}

/* NULL on failure. */
static inline void *sys_map(size_t size, int protection, int flags, int fd) {
    const long address = SYSCALL(mmap, 0, (long)size, protection, flags, fd, 0);
    return address < 0 ? NULL : (void *)address;
}

/* Zeroed memory that costs nothing until it is touched, or NULL. */
void *sys_allocate(size_t size);

static inline void sys_free(void *memory, size_t size) {
    if (memory) {
        SYSCALL(munmap, (long)memory, (long)size);
    }
}
