#include "attach/thread_stops.h"

#include <elf.h>
#include <errno.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach/cut_calls.h"
#include "base/clock.h"
#include "base/memory.h"
#include "system/proc_thread.h"

enum { SYSCALL_STOP = SIGTRAP | 0x80, EVENT_SHIFT = 8 };

/* Set while any may be pending. Only the thread that asked for a stop can end it. */
static _Thread_local ThreadStops *own_stops;

bool thread_stops_are_possible(void) {
    return ARCH_CAN_STOP && ptrace(PTRACE_INTERRUPT, getpid(), 0, 0) != 0 && errno == ESRCH;
}

/* SIGCHLD says that one has stopped. And Ctrl-Z must wait, or it would stop that thread too. */
static void block_signals(ThreadStops *stops) {
    static const int numbers[] = {SIGCHLD, SIGTSTP, SIGTTIN, SIGTTOU};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        sigaddset(&set, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &set, &stops->mask);
}

bool thread_stops_have(const ThreadStops *stops, pid_t tid) {
    ARRAY_EACH(stop, &stops->pending) {
        if (stop->tid == tid) {
            return true;
        }
    }
    return false;
}

int thread_stops_request(ThreadStops *stops, pid_t pid, pid_t tid) {
    if (thread_stops_have(stops, tid)) {
        return EBUSY;
    }
    if (stops->pending.count == 0) {
        block_signals(stops);
    }
    /* This comes first, so that no thread is left stopped if there is no memory for it. */
    ARRAY_PUSH(&stops->pending, (Stop){.pid = pid, .tid = tid});
    own_stops = stops;
    const int cause = ptrace(PTRACE_SEIZE, tid, 0, PTRACE_O_TRACESYSGOOD) == 0 ? 0 : errno;
    if (cause == 0) {
        ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    } else if (--stops->pending.count == 0) {
        sigprocmask(SIG_SETMASK, &stops->mask, NULL);
    }
    return cause;
}

/* It fails for a 32-bit thread, whose registers are fewer. */
static bool move_registers(enum __ptrace_request request, pid_t tid, TracedRegisters *registers) {
    struct iovec place = {registers, sizeof *registers};
    return ptrace(request, tid, NT_PRSTATUS, &place) == 0 && place.iov_len == sizeof *registers;
}

static bool start_next_part(Stop *stop) {
    const TracedCall call = arch_traced_call(&stop->registers);
    TracedRegisters next = stop->registers;
    if (!cut_call_next_part(stop->tid, &call, &stop->part)) {
        return false;
    }
    arch_traced_next_call(&next, &stop->part);
    stop->stage = PART_TO_START;
    return move_registers(PTRACE_SETREGSET, stop->tid, &next) &&
           ptrace(PTRACE_SYSCALL, stop->tid, 0, 0) == 0;
}

static void detach(Stop *stop) {
    if (stop->stage != PART_NONE) {
        move_registers(PTRACE_SETREGSET, stop->tid, &stop->registers);
    }
    stop->stage = PART_NONE;
    /* If it has just been killed, it is still ours, and its end has to be waited for. */
    stop->tid = ptrace(PTRACE_DETACH, stop->tid, 0, stop->signal) == 0 ? 0 : stop->tid;
}

void thread_stop_release(Stop *stop) {
    if (!stop->is_held) {
        return;
    }
    stop->is_held = false;
    if (cut_call_restart(&stop->registers)) {
        move_registers(PTRACE_SETREGSET, stop->tid, &stop->registers);
    }
    if (stop->signal || !start_next_part(stop)) {
        detach(stop);
    }
}

/* A part that is cut short in turn has met a true signal, or an error. */
static void continue_transfer(Stop *stop, int status, bool may_go_on) {
    TracedRegisters now;
    if (status == SYSCALL_STOP && stop->stage == PART_TO_START) {
        stop->stage = PART_UNDER_WAY;
        ptrace(PTRACE_SYSCALL, stop->tid, 0, 0);
        return;
    }
    const long moved =
        stop->stage == PART_UNDER_WAY && move_registers(PTRACE_GETREGSET, stop->tid, &now)
            ? arch_traced_call(&now).result
            : 0;
    arch_traced_set_result(&stop->registers,
                           arch_traced_call(&stop->registers).result + (moved > 0 ? moved : 0));
    if (status != SYSCALL_STOP || (uint64_t)moved != cut_call_length(&stop->part) || !may_go_on ||
        !start_next_part(stop)) {
        detach(stop);
    }
}

/* Its true parent hears of its end only once we have. Our own child is the session's to reap. */
static void pass_on_end(Stop *stop) {
    if (stop->tid != stop->pid || proc_status_number(stop->pid, "PPid") != getpid()) {
        waitpid(stop->tid, NULL, __WALL | WNOHANG);
    }
    stop->tid = 0;
}

/* With WNOWAIT the kernel keeps the thread's signal, and so delivers it even if we are killed. */
static void check(const ThreadStops *stops, Stop *stop, StopSink *sink, void *context) {
    siginfo_t info = {0};
    if (waitid(P_PID, (id_t)stop->tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0) {
        stop->tid = 0;
    } else if (info.si_pid && info.si_code != CLD_TRAPPED) {
        pass_on_end(stop);
    } else if (info.si_pid) {
        const int status = info.si_status;
        stop->signal = status == SYSCALL_STOP || status >> EVENT_SHIFT ? 0 : status;
        if (stop->stage != PART_NONE) {
            continue_transfer(stop, status, !stops->is_finishing);
            return;
        }
        if (!move_registers(PTRACE_GETREGSET, stop->tid, &stop->registers)) {
            memset(&stop->registers, UINT8_MAX, sizeof stop->registers);
        }
        stop->is_held = true;
        if (sink) {
            sink(context, stop);
        }
        thread_stop_release(stop);
    }
}

static void check_all(ThreadStops *stops, StopSink *sink, void *context) {
    size_t kept = 0;
    ARRAY_EACH(stop, &stops->pending) {
        check(stops, stop, sink, context);
        if (stop->tid) {
            stops->pending.items[kept++] = *stop;
        }
    }
    if (kept == 0 && stops->pending.count > 0) {
        own_stops = NULL;
        sigprocmask(SIG_SETMASK, &stops->mask, NULL);
    }
    stops->pending.count = kept;
}

void thread_stops_serve(ThreadStops *stops, int64_t deadline, StopSink *sink, void *context) {
    enum { LONGEST_PAUSE = MILLISECOND }; /* another thread of ours may get the signal */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    check_all(stops, sink, context);
    for (int64_t left = 0;
         stops->pending.count > 0 && (left = deadline - clock_now(CLOCK_MONOTONIC)) > 0;) {
        sigtimedwait(&set, NULL,
                     &(struct timespec){.tv_nsec = left < LONGEST_PAUSE ? left : LONGEST_PAUSE});
        check_all(stops, sink, context);
    }
}

/* A transfer that is still blocked has to return early, as after a signal. */
static void interrupt_and_release(ThreadStops *stops) {
    own_stops = NULL;
    stops->is_finishing = true;
    ARRAY_EACH(stop, &stops->pending)
        ptrace(PTRACE_INTERRUPT, stop->tid, 0, 0);
    thread_stops_serve(stops, clock_now(CLOCK_MONOTONIC) + SECOND, NULL, NULL);
}

void thread_stops_finish(ThreadStops *stops) {
    thread_stops_serve(stops, clock_now(CLOCK_MONOTONIC) + SECOND, NULL, NULL);
    interrupt_and_release(stops);
    if (stops->pending.count > 0) {
        sigprocmask(SIG_SETMASK, &stops->mask, NULL);
    }
    ARRAY_FREE(&stops->pending);
    stops->is_finishing = false;
}

void thread_stops_abandon(void) {
    if (own_stops) {
        interrupt_and_release(own_stops);
    }
}
