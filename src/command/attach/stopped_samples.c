/* Samples a thread while it is stopped. */
#include <errno.h>
#include <sys/uio.h>

#include "attach/outside_sampler.h"
#include "base/clock.h"
#include "system/permissions.h"

enum { COPIED_STACK = 64 << 10, LONGEST_CHAIN = 128 };

bool outside_request_stop(OutsideSampler *sampler, const SampledThread *sampled) {
    const pid_t tid = sampled->wire.tid;
    read_deadline_ask_to_go_first(&sampler->read_deadline);
    const int cause = thread_stops_request(&sampler->stops, sampled->wire.pid, tid);
    Error error;
    if (cause == EPERM && proc_status_number(tid, "TracerPid")) {
        capture_warn(sampler->capture,
                     "Process %d is being traced by another program, so Seam cannot stop it for "
                     "its stacks.",
                     sampled->wire.pid);
    } else if (cause == EPERM && !permissions_check_trace(tid, &error)) {
        capture_warn(sampler->capture, "Seam may not stop process %d for its stacks: %s.",
                     sampled->wire.pid, error.message);
    }
    return cause == 0 || cause == EBUSY;
}

static size_t read_memory(pid_t tid, uintptr_t address, void *to, size_t size) {
    const ssize_t done = process_vm_readv(tid, &(struct iovec){to, size}, 1,
                                          &(struct iovec){(void *)address, size}, 1, 0);
    return done > 0 ? (size_t)done : 0;
}

/* As perf does. Frame pointers can lead to another stack, which is not copied. */
static size_t follow_frame_pointers(pid_t tid, const StackCopy *copy, uint64_t *chain) {
    const uintptr_t sp = copy->registers.values[ARCH_SP];
    uintptr_t record[2] = {copy->registers.values[arch_kept_registers[ARCH_KEPT_FP]],
                           copy->registers.values[ARCH_PC]};
    size_t length = 0;
    for (bool is_read = true; is_read && length < LONGEST_CHAIN;) {
        const uintptr_t at = record[0];
        chain[length++] = record[1];
        is_read = at - sp < copy->size && copy->size - (at - sp) >= sizeof record
                      ? memcpy(record, copy->bytes + (at - sp), sizeof record) != NULL
                      : at && read_memory(tid, at, record, sizeof record) == sizeof record;
    }
    return length;
}

/* A thread need not wait for the walk if the copy reaches the end of its stack's mapping. */
static void walk_copy(OutsideSampler *sampler, const RemoteThread *thread, Stop *stop,
                      const Registers *registers) {
    char bytes[COPIED_STACK];
    uint64_t chain[LONGEST_CHAIN];
    StackCopy copy = {.registers = *registers, .bytes = bytes, .chain = chain};
    if (registers->known) {
        copy.size = read_memory(stop->tid, registers->values[ARCH_SP], bytes, sizeof bytes);
        copy.chain_length = follow_frame_pointers(stop->tid, &copy, chain);
    }
    if (copy.size < sizeof bytes) {
        thread_stop_release(stop);
    }
    remote_walk_sample(sampler->remote, thread, &copy, true);
    thread_stop_release(stop);
}

/*
 * Takes the thread's time since its last sample. Returns false if it was not running, but had just
 * woken and was waiting for a processor: those moments would all go to the calls that it sleeps in.
 */
static bool weigh(OutsideSampler *sampler, SampledThread *sampled, bool in_kernel) {
    const Progress progress = proc_thread_read_progress(&sampled->files);
    const int64_t time = progress.cpu_clock - sampled->clock_base - sampled->charged;
    if (time <= 0 ||
        (in_kernel && !sampled->is_busy && progress.turns != sampled->progress.turns)) {
        return false;
    }
    sampled->charged += time;
    sampled->unsent += time;
    sampler->sampled_time += time;
    return true;
}

void outside_take_stop(void *context, Stop *stop) {
    OutsideSampler *sampler = context;
    SampledThread *sampled = outside_thread(sampler, stop->tid);
    const int64_t time = clock_now(CLOCK_MONOTONIC);
    const bool in_kernel = arch_traced_call(&stop->registers).number >= 0;
    if (!sampled || !outside_announce(sampler, sampled) ||
        (sampler->is_polling && !sampled->unsent && !weigh(sampler, sampled, in_kernel))) {
        return;
    }
    Registers registers;
    if (!arch_traced_registers(&stop->registers, &registers)) {
        registers.known = 0;
        outside_warn_of_32_bits(sampler, sampled);
    }
    const RemoteThread thread = outside_remote_thread(sampler, sampled);
    if (registers.known && (remote_reads_late(sampler->remote, thread.process) ||
                            remote_needs_stop(sampler->remote, thread.process))) {
        remote_walk_stopped(sampler->remote, &thread, &registers);
        thread_stop_release(stop);
    } else {
        walk_copy(sampler, &thread, stop, &registers);
    }
    outside_keep_sample(sampler, sampled, time, in_kernel);
}
