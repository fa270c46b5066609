#include "record/thread.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "arch/threads.h"
#include "record/channel.h"
#include "record/modules.h"
#include "record/process.h"
#include "record/runtimes.h"
#include "record/walker_thread.h"
#include "wire/processes.h"

/* One mapping holds a guard, the signal stack and the Thread. The guard suits any page size. */
enum {
    GUARD_SIZE = 64 << 10,
    THREAD_OFFSET = GUARD_SIZE + SIGNAL_STACK_SIZE,
    MAPPING_SIZE = THREAD_OFFSET + sizeof(Thread),
};

static THREAD_LOCAL Thread *current;
static atomic_bool is_sampling = true;

Thread *thread_create(void) {
    char *mapping = sys_map(MAPPING_SIZE, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1);
    if (!mapping) {
        return NULL;
    }
    SYSCALL(mprotect, (long)mapping, GUARD_SIZE, PROT_NONE);
    return (Thread *)(mapping + THREAD_OFFSET);
}

void thread_destroy(Thread *thread) {
    SYSCALL(munmap, (long)thread - THREAD_OFFSET, MAPPING_SIZE);
}

Thread *thread_current(void) {
    return current && signals_own_process() ? current : NULL;
}

WireId thread_id(void) {
    return current ? current->description.id : 0;
}

bool thread_is_sampling(void) {
    return is_sampling && channel_header()->period > 0;
}

static void describe(Thread *thread) {
    WireThread *description = &thread->description;
    char name[WIRE_THREAD_NAME_SIZE] = {0};
    thread_name_send(&thread->name, description->id);
    SYSCALL(prctl, PR_GET_NAME, (long)name);
    if (thread->is_described && memcmp(name, description->name, sizeof name) == 0) {
        return;
    }
    memcpy(description->name, name, sizeof name);
    description->revision++;
    thread->is_described = channel_send(WIRE_THREAD, description, sizeof *description, NULL, 0);
}

void seam_thread_name(const char *name) {
    name = name ? name : "";
    if (current && thread_name_differs(&current->name, name) && signals_own_process()) {
        const SignalBits mask = thread_block_signals();
        thread_name_change(&current->name, current->description.id, name);
        sys_mask(SIG_SETMASK, mask);
    }
}

/* A timer that fires more often than this leaves its thread no time to run. */
enum { SHORTEST_DELAY = 40000 };

/* `covered` is the CPU time from now on that an earlier sample already stands for. */
static WireTimer start_timers(Thread *thread, WireTimer first_choice, int64_t covered) {
    const WireHeader *header = channel_header();
    const uint64_t random = seam_key_add(0, (uint64_t)sys_clock(CLOCK_MONOTONIC));
    const int64_t delay = covered + SHORTEST_DELAY + (int64_t)(random % (uint64_t)header->period);
    const WireTimer timer = timers_start(&thread->timers, first_choice, delay);
    const bool has_perf = timer == WIRE_TIMER_PERF;
    const int64_t now = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    thread->first_delay = has_perf ? delay : 0;
    thread->first_due = now + delay;
    thread->weights =
        (SampleWeights){.period = header->period,
                        .jiffy = timers_jiffy(),
                        .has_perf = has_perf,
                        .clock = has_perf ? thread->first_due - header->period : now + covered};
    thread->is_paused = false;
    return timer;
}

/*
 * Gives the perf timer its true period. If the first tick fell in the kernel, this one is only a
 * repeat of the short period: then it aims for the next true tick instead, and returns false.
 */
static bool finish_first_period(Thread *thread, int64_t now) {
    const bool is_true_tick = now - thread->first_due < thread->first_delay / 2;
    const int64_t delay = is_true_tick ? 0 : sample_weights_skip(&thread->weights, now);
    thread->first_delay = is_true_tick || delay > SHORTEST_DELAY ? delay : SHORTEST_DELAY;
    thread->weights.has_perf = timers_restart_perf(
        &thread->timers, is_true_tick ? thread->weights.period : thread->first_delay);
    thread->first_delay = thread->weights.has_perf ? thread->first_delay : 0;
    thread->first_due = sys_clock(CLOCK_THREAD_CPUTIME_ID) + thread->first_delay;
    return is_true_tick;
}

/* Most of the processes that a shell starts are gone sooner than a perf event is made and freed. */
static void start_first_timers(Thread *thread) {
    const WireHeader *header = channel_header();
    WireThread *description = &thread->description;
    const bool puts_off = header->wants_wall && description->origin != WIRE_BY_THREAD &&
                          header->timer == WIRE_TIMER_PERF;
    description->timer = start_timers(thread, puts_off ? WIRE_TIMER_POSIX : header->timer, 0);
    if (puts_off) {
        description->timer =
            description->timer ? WIRE_TIMER_PUT_OFF : start_timers(thread, header->timer, 0);
    }
    if (header->wants_wall) {
        const WireThreadPointer pointer = {description->id, (uintptr_t)__builtin_thread_pointer(),
                                           (uintptr_t)runtimes_remote_table()};
        channel_send(WIRE_THREAD_POINTER, &pointer, sizeof pointer, NULL, 0);
    }
}

static void start_put_off_timer(Thread *thread) {
    const int64_t covered = thread->weights.clock - sys_clock(CLOCK_THREAD_CPUTIME_ID);
    timers_stop(&thread->timers);
    thread->description.timer = start_timers(thread, WIRE_TIMER_PERF, covered > 0 ? covered : 0);
    thread->is_described = false;
    describe(thread);
}

void thread_begin(Thread *thread, WireOrigin origin) {
    if (origin != WIRE_BY_FORK) {
        signal_stack_install((char *)thread - SIGNAL_STACK_SIZE);
        signals_reclaim_tick();
    }
    const SignalBits mask = thread_block_signals() & ~signal_bit(TICK_SIGNAL);
    thread->is_excluded = false;
    thread->description = (WireThread){.id = channel_new_id(),
                                       .pid = sys_pid(),
                                       .tid = (pid_t)SYSCALL(gettid, 0),
                                       .origin = origin,
                                       .time = sys_clock(CLOCK_MONOTONIC),
                                       .routine = modules_locate_function(thread->routine)};
    start_first_timers(thread);
    thread->description.cpu_clock =
        thread->weights.has_perf ? sys_clock(CLOCK_THREAD_CPUTIME_ID) : thread->weights.clock;
    thread->is_described = false;
    thread->name.is_unsent = thread->name.text[0] != '\0'; /* after a fork */
    thread->sample_count = 0;
    describe(thread);
    current = thread;
    sys_mask(SIG_SETMASK, mask);
}

static void send_remainder(Thread *thread, bool before_exec) {
    WireRemainder remainder = {.thread = thread->description.id,
                               .before_exec = before_exec,
                               .time = sys_clock(CLOCK_MONOTONIC),
                               .cpu_clock = sys_clock(CLOCK_THREAD_CPUTIME_ID)};
    sample_weights_settle(&thread->weights, remainder.cpu_clock, &remainder.user,
                          &remainder.kernel);
    describe(thread);
    if (is_sampling && !channel_send(WIRE_REMAINDER, &remainder, sizeof remainder, NULL, 0)) {
        channel_count_loss(remainder.user + remainder.kernel);
    }
}

/* Sends the time up to `now` as that of no stack. */
static void send_unsampled(Thread *thread, int64_t now) {
    const WireSample sample = {.thread = thread->description.id,
                               .whole = true,
                               .time = sys_clock(CLOCK_MONOTONIC),
                               .weight = sample_weights_take_silence(&thread->weights, now)};
    if (is_sampling && sample.weight > 0 &&
        !channel_send(WIRE_SAMPLE, &sample, sizeof sample, NULL, 0)) {
        channel_count_loss(sample.weight);
    }
}

static void pause_timers(Thread *thread) {
    timers_stop(&thread->timers);
    thread->first_delay = 0;
    thread->is_paused = true;
}

void thread_settle(bool before_exec) {
    Thread *thread = thread_current();
    if (!thread) {
        return;
    }
    const SignalBits mask = thread_block_signals();
    /* The kernel itself deletes a POSIX timer and its signal in an exec. */
    if (before_exec && thread->timers.perf_page) {
        pause_timers(thread);
    }
    send_remainder(thread, before_exec);
    if (!before_exec) {
        process_note_exit(thread->description.id);
    }
    sys_mask(SIG_SETMASK, mask);
}

void thread_end(void) {
    Thread *thread = thread_current();
    if (!thread) {
        return;
    }
    const SignalBits mask = thread_block_signals();
    current = NULL;
    timers_stop(&thread->timers);
    send_remainder(thread, false);
    signal_stack_remove();
    walker_thread_await();
    thread_destroy(thread);
    sys_mask(SIG_SETMASK, mask);
}

void thread_resume(void) {
    Thread *thread = current;
    if (!thread || !thread->is_paused || thread->is_excluded || !signals_own_process()) {
        return;
    }
    const SignalBits mask = thread_block_signals();
    send_unsampled(thread, sys_clock(CLOCK_THREAD_CPUTIME_ID));
    start_timers(thread, channel_header()->timer, 0);
    sys_mask(SIG_SETMASK, mask);
}

static void pause_this_thread(void) {
    const SignalBits mask = thread_block_signals();
    pause_timers(current);
    sys_mask(SIG_SETMASK, mask);
}

void thread_exclude(bool is_excluded) {
    if (thread_current()) {
        current->is_excluded = is_excluded;
        is_excluded ? pause_this_thread() : thread_resume();
    }
}

void thread_set_sampling(bool is_wanted) {
    if (is_wanted) {
        thread_resume();
    }
    is_sampling = is_wanted;
    if (!is_wanted && thread_current()) {
        pause_this_thread();
    }
}

void thread_run_unsampled(void (*work)(const void *argument), const void *argument) {
    const SignalBits mask = thread_block_signals();
    const int64_t start = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    work(argument);
    if (current) {
        timers_discard_ticks();
        current->weights.clock += sys_clock(CLOCK_THREAD_CPUTIME_ID) - start;
    }
    sys_mask(SIG_SETMASK, mask);
}

typedef struct Caller {
    Registers registers;
    SignalBits blocked;
    WireId id;
} Caller;

static void send_own_stack(void *argument) {
    const Caller *caller = argument;
    current->sample.weight = 0;
    current->sample.interrupted = NULL;
    current->sample.reach = runtimes_have(SEAM_SCRIPT_FRAMES_ONLY) ? REACH_SCRIPT : REACH_ALL;
    sample_take(&current->sample, signals_guarded_memory(caller->blocked), &caller->registers);
    sample_send_stack(&current->sample, current->description.id, caller->id);
}

/* Most programs may be on a small stack, such as a fiber's or a signal's. */
static bool has_room_here(void) {
    return !current || runtimes_have(SEAM_HAS_ONE_STACK) ||
           (uintptr_t)current - (uintptr_t)__builtin_frame_address(0) < SIGNAL_STACK_SIZE;
}

/* A program that recovers from stack overflows must have its fault before we block its signals. */
__attribute__((noinline)) static void probe_stack(void) {
    volatile char room[512];
    room[0] = 0;
    (void)room[0];
}

void thread_call_with_room(void (*work)(void *argument), void *argument) {
    if (has_room_here()) {
        work(argument);
        return;
    }
    probe_stack();
    const SignalBits mask = thread_block_signals();
    arch_call_on_stack(work, argument, current);
    sys_mask(SIG_SETMASK, mask);
}

char *thread_path_room(void) {
    return current && !runtimes_have(SEAM_HAS_ONE_STACK) ? current->path : NULL;
}

WireId thread_send_stack(void) {
    if (!current || !channel_is_open()) {
        return 0;
    }
    probe_stack();
    const SignalBits mask = thread_block_signals();
    Caller caller = {.id = channel_new_id(), .blocked = mask};
    arch_registers_here(&caller.registers);
    if (has_room_here()) {
        send_own_stack(&caller);
    } else {
        arch_call_on_stack(send_own_stack, &caller, current);
    }
    sys_mask(SIG_SETMASK, mask);
    return caller.id;
}

/* Whether the kernel was only delivering the perf tick before this one. */
static bool is_own_overhead(const Thread *thread, const Registers *registers, int64_t now) {
    enum { LONGEST_SIGNAL_RETURN = 30000 };
    return registers->values[ARCH_PC] == thread->last_pc &&
           now - thread->last_handler_end < LONGEST_SIGNAL_RETURN;
}

static void take_sample(Thread *thread, const Registers *registers, const ucontext_t *context,
                        int64_t weight, bool in_kernel) {
    enum { NAME_CHECK_INTERVAL = 64, RUNTIME_NAME_INTERVAL = 16 };
    if (*signal_bits(&context->uc_sigmask) & signals_faults()) {
        sys_mask(SIG_UNBLOCK, signals_faults()); /* until the handler returns */
    }
    const SeamMemory *memory = signals_guarded_memory(0);
    if (thread->sample_count % RUNTIME_NAME_INTERVAL == 0) {
        runtimes_name_thread(memory);
    }
    if (thread->sample_count++ % NAME_CHECK_INTERVAL == 0) {
        describe(thread);
    }
    thread->sample.weight = weight;
    thread->sample.interrupted = context;
    thread->sample.reach = REACH_ALL;
    sample_take(&thread->sample, memory, registers);
    sample_send(&thread->sample, thread->description.id, in_kernel);
}

/*
 * Whether ticks have been waiting, because the program blocked them behind libc's back. The code
 * that they find now is not the code that took the time.
 */
static bool was_blocked(const Thread *thread, WireTimer sender, const Tick *tick) {
    enum { FEWEST_TICKS = 3 };
    const SampleWeights *weights = &thread->weights;
    if (sender == WIRE_TIMER_POSIX) {
        return !tick->in_kernel && tick->charged > FEWEST_TICKS * weights->jiffy;
    }
    return tick->now - weights->clock > FEWEST_TICKS * weights->period &&
           timers_discard_ticks() >= FEWEST_TICKS;
}

static void handle_own_tick(Thread *thread, WireTimer sender, const ucontext_t *context) {
    Tick tick = sender == WIRE_TIMER_POSIX ? timers_read_tick(&thread->timers) : (Tick){0};
    if (thread->weights.has_perf && sender == WIRE_TIMER_POSIX && !tick.in_kernel) {
        return;
    }
    Registers registers;
    arch_registers_from_context(&registers, context);
    tick.now = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    if (was_blocked(thread, sender, &tick)) {
        send_unsampled(thread, tick.now);
        return;
    }
    if (tick.in_kernel ? is_own_overhead(thread, &registers, tick.now)
                       : thread->first_delay && !finish_first_period(thread, tick.now)) {
        return;
    }

    thread->weights.halvings = channel_header()->halvings % (WIRE_MAX_HALVINGS + 1);
    const int64_t weight = sample_weights_tick(&thread->weights, &tick);
    if (weight > 0 && is_sampling) {
        take_sample(thread, &registers, context, weight, tick.in_kernel);
    }
    const int64_t end = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    if (weight > 0) {
        sample_weights_spend(&thread->weights, end - tick.now);
    }
    /* Ticks that queue up faster than we take them would leave the program no time to run. */
    if (thread->weights.has_perf && end - tick.now > thread->weights.period / 2) {
        timers_discard_ticks();
    }
    if (sender == WIRE_TIMER_PERF) {
        thread->last_pc = registers.values[ARCH_PC];
        thread->last_handler_end = end;
    }
}

void thread_handle_tick(int number, siginfo_t *info, void *context) {
    (void)number;
    arch_begin_handler();
    Thread *thread = current;
    const WireTimer sender = timers_sender(info);
    if (sender == WIRE_TIMER_NONE) {
        signals_pass_on(info, context);
    } else if (thread && channel_header()->closed) {
        timers_stop(&thread->timers);
    } else if (thread && signal_stack_has_room(context)) {
        handle_own_tick(thread, sender, context);
        if (thread->description.timer == WIRE_TIMER_PUT_OFF) {
            start_put_off_timer(thread);
        }
        walker_thread_resume();
    }
}

void thread_handle_overflow(void) {
    if (thread_current()) {
        const SignalBits mask = thread_block_signals();
        timers_stop_perf(&current->timers);
        current->first_delay = 0;
        current->weights.has_perf = false;
        sys_mask(SIG_SETMASK, mask);
    }
}
