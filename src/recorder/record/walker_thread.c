#include "record/walker_thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>

#include "arch/threads.h"
#include "record/channel.h"
#include "record/process.h"
#include "record/sample.h"
#include "record/signals.h"
#include "wire/processes.h"

enum { STACK_SIZE = 128 << 10 };

typedef enum State { UNWANTED, PAUSED, CHANGING, RUNNING, FORBIDDEN } State;

typedef struct WalkerThread {
    _Alignas(16) char stack[STACK_SIZE];
    ThreadBlock block;
    void *escape[5]; /* for __builtin_longjmp */
    Sample sample;
} WalkerThread;

static _Atomic State state;
static WalkerThread *walker_thread;
static pid_t tid;
static atomic_bool must_end;
static atomic_bool is_walking;
static THREAD_LOCAL int64_t pause_end; /* on the thread's CPU clock */

/* The kernel's id of a thread's CPUCLOCK_SCHED. */
static int64_t cpu_clock_of(pid_t thread) {
    enum { PER_THREAD_SCHED = 6 };
    return sys_clock((clockid_t)(~(unsigned)thread << 3 | PER_THREAD_SCHED));
}

/* A walker that reads the VM directly can fault here, if the thread has woken meanwhile. */
static void escape_fault(void) {
    if (walker_thread &&
        (uintptr_t)__builtin_frame_address(0) - (uintptr_t)walker_thread < STACK_SIZE) {
        __builtin_longjmp(walker_thread->escape, 1);
    }
}

__attribute__((noinline)) static void walk(const WireRequest *request) {
    Registers registers = {0};
    registers_set(&registers, ARCH_PC, request->pc);
    registers_set(&registers, ARCH_SP, request->sp);
    walker_thread->sample.reach = REACH_BLOCKED;
    if (__builtin_setjmp(walker_thread->escape) == 0) {
        sample_take(&walker_thread->sample, signals_guarded_memory(0), &registers);
        if (cpu_clock_of(request->tid) == request->cpu_clock) {
            sample_send_stack(&walker_thread->sample, request->thread, request->stack);
        }
    }
}

static void answer(WireRequest *shared) {
    const WireRequest request = {.stack = shared->stack,
                                 .thread = shared->thread,
                                 .tid = shared->tid,
                                 .cpu_clock = shared->cpu_clock,
                                 .thread_pointer = shared->thread_pointer,
                                 .sp = shared->sp,
                                 .pc = shared->pc};
    WireId process = process_id();
    is_walking = true;
    if (atomic_compare_exchange_strong(&shared->process, &process, 0) &&
        cpu_clock_of(request.tid) == request.cpu_clock) {
        sys_mask(SIG_UNBLOCK, signals_faults());
        arch_set_thread_pointer(request.thread_pointer);
        walk(&request);
        arch_set_thread_pointer((uintptr_t)&walker_thread->block);
        sys_mask(SIG_BLOCK, signals_faults());
    }
    is_walking = false;
}

static int serve(void *unused) {
    (void)unused;
    WireHeader *header = channel_header();
    SYSCALL(prctl, PR_SET_NAME, (long)"seam");
    int64_t reported = 0;
    for (unsigned seen = header->requests_made; !must_end; seen = header->requests_made) {
        for (size_t i = 0; i < WIRE_MAX_REQUESTS; i++) {
            if (header->requests[i].process == process_id()) {
                answer(&header->requests[i]);
            }
        }
        const int64_t used = sys_clock(CLOCK_THREAD_CPUTIME_ID);
        header->recorder_time += used - reported;
        reported = used;
        SYSCALL(futex, (long)&header->requests_made, FUTEX_WAIT_BITSET, seen, 0, 0,
                wire_request_bit(process_id()));
    }
    return 0;
}

static bool change_from(State expected) {
    return state == expected && signals_own_process() &&
           atomic_compare_exchange_strong(&state, &expected, CHANGING);
}

static void change_to(State reached) {
    const WireWalkerThread wire = {channel_new_id(), process_id(), reached == RUNNING};
    channel_send(WIRE_WALKER_THREAD, &wire, sizeof wire, NULL, 0);
    state = reached;
}

static void start(void) {
    enum {
        AS_A_THREAD = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                      CLONE_SYSVSEM | CLONE_SETTLS
    };
    if (!change_from(PAUSED)) {
        return;
    }
    const SignalBits mask = sys_mask(SIG_BLOCK, ~(SignalBits)0);
    signals_set_fault_escape(escape_fault);
    must_end = false;
    walker_thread = walker_thread ? walker_thread : sys_allocate(sizeof *walker_thread);
    tid = walker_thread ? clone(serve, walker_thread->stack + STACK_SIZE, AS_A_THREAD, NULL, NULL,
                                arch_copy_thread_block(&walker_thread->block))
                        : -1;
    change_to(tid > 0 ? RUNNING : UNWANTED);
    sys_mask(SIG_SETMASK, mask);
}

void walker_thread_resume(void) {
    if (state == PAUSED && sys_clock(CLOCK_THREAD_CPUTIME_ID) >= pause_end) {
        start();
    }
}

void walker_thread_want(void) {
    State unwanted = UNWANTED;
    if (state == UNWANTED && channel_header()->wants_wall &&
        atomic_compare_exchange_strong(&state, &unwanted, PAUSED)) {
        start();
    }
}

static void stop(void) {
    WireHeader *header = channel_header();
    if (!change_from(RUNNING)) {
        return;
    }
    must_end = true;
    header->requests_made++;
    SYSCALL(futex, (long)&header->requests_made, FUTEX_WAKE_BITSET, INT_MAX, 0, 0,
            wire_request_bit(process_id()));
    while (SYSCALL(tgkill, sys_pid(), tid, 0) == 0) {
        SYSCALL(sched_yield, 0);
    }
    change_to(PAUSED);
}

void walker_thread_pause(void) {
    pause_end = INT64_MAX;
    stop();
}

void walker_thread_end_pause(void) {
    enum { TIME_TO_LOOK = 2000000 }; /* Python counts its threads only once the fork is over */
    if (pause_end == INT64_MAX) {
        pause_end = sys_clock(CLOCK_THREAD_CPUTIME_ID) + TIME_TO_LOOK;
    }
}

void walker_thread_renew(void) {
    if (state == RUNNING) {
        stop();
        start();
    }
}

void walker_thread_forbid(void) {
    for (State seen = state; seen != FORBIDDEN; seen = state) {
        if (seen == RUNNING || seen == CHANGING) {
            stop();
        } else {
            atomic_compare_exchange_strong(&state, &seen, FORBIDDEN);
        }
    }
}

void walker_thread_after_fork(void) {
    pause_end = 0;
    if (state != UNWANTED && state != FORBIDDEN) {
        state = PAUSED;
        is_walking = false;
    }
}

void walker_thread_await(void) {
    while (is_walking) {
        SYSCALL(sched_yield, 0);
    }
}
