/*
 * The kernel copies a thread's stack at the sample, but the VM's heap is read a moment later. For a
 * thread that has run on, that is as fair a sample of its script as the first moment would be. The
 * two stacks are joined where they still agree.
 */
#include "remote/script_frames.h"

#include "remote/confirmation.h"
#include "remote/host.h"

enum { MOST_READS = 4 }; /* for one purpose, after the first */

static void run_walkers(Walk *walk, HostedProcess *hosted) {
    if (!walk->shown.thread && hosted_has_walker(hosted)) {
        walk->shown.thread = host_thread_id();
    }
    walk_begin_script(walk);
    hosted_walk(hosted, &walk->shown);
    walk_end_script(walk);
}

/* A frame has returned, with all inside it, if another call has overwritten its return address. */
static size_t count_returned(const Walk *walk, const StackCopy *copy) {
    const SeamNativeFrame *frames = walk->native.frames;
    const uintptr_t sp = copy->registers.values[ARCH_SP];
    for (size_t count = walk->native.count - 1; count > 0; count--) {
        uintptr_t word = 0;
        const uintptr_t slot =
            frames[count].sp - unwind_note(&frames[count - 1])->return_slot * sizeof word;
        const bool is_copied = slot < frames[count].sp && slot - sp < copy->size &&
                               copy->size - (slot - sp) >= sizeof word;
        if (is_copied && walk->shown.memory->read(walk->shown.memory, slot, &word, sizeof word) &&
            memcmp(&word, copy->bytes + (slot - sp), sizeof word) != 0) {
            return count;
        }
    }
    return 0;
}

/* One frame that could not be read stands for all, inside the last of the VM's own. */
static void mark_unreadable(Walk *walk, const HostedProcess *hosted) {
    walk->returned = walk->script_count = 0;
    walk->script_is_cut = false;
    for (size_t host = 0; host < walk->native.count && walk->script_count == 0; host++) {
        if (hosted_is_in_vm(hosted, walk->native.frames[host].pc)) {
            walk->script[walk->script_count++] =
                (WireScriptFrame){.offset = SEAM_NO_OFFSET, .host = host};
        }
    }
}

static ScriptStack script_of(const Walk *walk) {
    return (ScriptStack){walk->script, walk->script_count, walk->script_is_cut};
}

/* `copy` is NULL if the thread is still where its native stack says. */
static ScriptStack read_script(Walk *walk, HostedProcess *hosted, const StackCopy *copy) {
    process_memory_snapshot(hosted->host->memory);
    walk->returned = copy ? count_returned(walk, copy) : 0;
    run_walkers(walk, hosted);
    walk->shown.weight = 0; /* a sample counts once, however often it is read */
    return script_of(walk);
}

/* Leaves `walk` as it is. `frames` has room for WIRE_MAX_FRAMES. */
static ScriptStack read_again(const Walk *walk, HostedProcess *hosted, const StackCopy *copy,
                              WireScriptFrame *frames) {
    Walk again = *walk;
    again.script = frames;
    return read_script(&again, hosted, copy);
}

/* Returns how many of the walk's outermost script frames are true. */
static size_t confirm(Walk *walk, HostedProcess *hosted, const StackCopy *copy) {
    const SeamFunction last_old = hosted->host->memory->space->all->header->last_id;
    const ScriptStack stack = script_of(walk);
    WireScriptFrame frames[WIRE_MAX_FRAMES];
    size_t depth = confirmation_extend(stack, 0);
    bool is_undecided = true;
    for (int i = 0; i < MOST_READS && is_undecided && depth < stack.count; i++) {
        const ScriptStack again = read_again(walk, hosted, copy, frames);
        confirmation_fill_in(stack, again, last_old);
        is_undecided = confirmation_score(stack, again);
        /* Only the next read can vouch for a stack. More would give a torn one more chances. */
        const size_t common = i == 0 ? confirmation_common_depth(stack, again) : 0;
        depth = confirmation_extend(stack, common > depth ? common : depth);
    }
    return depth;
}

/*
 * For a call whose inside the walker could not read. Another read that finds the thread in the same
 * call takes the walk's place, which leaves the shares of the outer frames as they are. Returns how
 * many frames are then true.
 */
static size_t read_inner_frames(Walk *walk, HostedProcess *hosted, const StackCopy *copy,
                                size_t depth) {
    WireScriptFrame frames[WIRE_MAX_FRAMES];
    for (int i = 0; i < MOST_READS; i++) {
        Walk again = *walk;
        again.script = frames;
        if (confirmation_continues(script_of(walk), depth, read_script(&again, hosted, copy))) {
            again.script = memcpy(walk->script, frames, again.script_count * sizeof *frames);
            *walk = again;
            return walk->script_count;
        }
    }
    return depth;
}

/*
 * For a sample of which nothing is confirmed. The frames that two new reads share last long, so
 * they were most likely there at the sample too. Returns how many those are, without the innermost.
 */
static size_t read_outer_frames(Walk *walk, HostedProcess *hosted, const StackCopy *copy) {
    WireScriptFrame frames[WIRE_MAX_FRAMES];
    const ScriptStack before = read_again(walk, hosted, copy, frames);
    const ScriptStack stack = read_script(walk, hosted, copy);
    const size_t common = confirmation_common_depth(stack, before);
    if (stack.count == 0) {
        mark_unreadable(walk, hosted);
    }
    return common > 0 && common == stack.count ? common - 1 : common;
}

/* One unreadable frame takes the place of the innermost `count`, unless that would move a cut. */
static void blank_innermost(Walk *walk, size_t count) {
    for (size_t i = 0; i < count; i++) {
        walk->script[i] = (WireScriptFrame){.offset = SEAM_NO_OFFSET, .host = walk->script[i].host};
    }
    if (count > 1 && !walk->script_is_cut) {
        walk->script_count -= count - 1;
        memmove(walk->script + 1, walk->script + count,
                (walk->script_count - 1) * sizeof *walk->script);
    }
}

/*
 * The first read that finds a script is the sample, and later ones only confirm it. To try until
 * a read is good would favor the functions that keep still for longest.
 */
static void add_confirmed(Walk *walk, HostedProcess *hosted, const StackCopy *copy) {
    enum { MOST_TRIES = 3 };
    hosted->host->may_tear = true;
    hosted->host->has_put_off = false;
    walk->script_count = 0;
    for (int tries = 0; tries < MOST_TRIES && walk->script_count == 0; tries++) {
        read_script(walk, hosted, copy);
    }
    const bool has_new_functions = hosted->host->has_put_off;
    size_t depth = confirm(walk, hosted, copy);
    if (depth > 0 && depth < walk->script_count && !has_new_functions &&
        !walk->script[walk->script_count - 1 - depth].function) {
        depth = read_inner_frames(walk, hosted, copy, depth);
    }
    for (int tries = 1; tries < MOST_TRIES && depth == 0 && walk->script_count > 0; tries++) {
        depth = read_outer_frames(walk, hosted, copy);
    }
    blank_innermost(walk, walk->script_count - depth);
    hosted->host->may_tear = false;
}

void remote_script_add_running(Walk *walk, HostedProcess *hosted, int thread) {
    const AdapterHost before = *hosted->host;
    walk->shown.thread = thread;
    walk->shown.thread_pointer = 0;
    add_confirmed(walk, hosted, NULL);
    hosted->host->may_tear = before.may_tear;
    hosted->host->has_put_off |= before.has_put_off;
}

void remote_script_add_stopped(Walk *walk, HostedProcess *hosted) {
    run_walkers(walk, hosted);
}

void remote_script_add(Walk *walk, HostedProcess *hosted) {
    /* A process that has the recorder is read only while its thread is known to keep still. */
    if (hosted->host->memory->space->is_followed && hosted_reads_late(hosted)) {
        add_confirmed(walk, hosted, NULL);
    } else {
        run_walkers(walk, hosted);
    }
}

/*
 * A library's function that has returned may have been called by other script frames than these, so
 * it goes. The VM's own stay: they fold away, and give the sample its layer.
 */
static void drop_foreign_frames(Walk *walk) {
    NativeStack *native = &walk->native;
    const uint32_t vm = unwind_note(&native->frames[walk->script[0].host])->module;
    size_t dropped = walk->returned;
    if (native->is_cut || unwind_note(&native->frames[dropped])->module != vm) {
        return; /* the script is still in its call of a library */
    }
    while (dropped > 0 && unwind_note(&native->frames[dropped - 1])->module == vm) {
        dropped--;
    }
    native->frames += dropped;
    native->count -= dropped;
    for (size_t i = 0; i < walk->script_count; i++) {
        walk->script[i].host -= dropped;
    }
}

void remote_script_add_late(Walk *walk, HostedProcess *hosted, const StackCopy *copy,
                            bool has_run_on) {
    ProcessMemory *memory = hosted->host->memory;
    if (!hosted_has_walker(hosted)) {
        return;
    }
    CopiedMemory stack_memory = process_memory_with_copy(memory, copy);
    walk->shown.weight = memory->space->all->header->period;
    if (hosted->capabilities & SEAM_FRAMES_ON_STACK) {
        run_walkers(walk, hosted);
        return;
    }
    /* A shell that has stopped is waiting for the command that it was preparing. */
    if ((!has_run_on && !(hosted->capabilities & SEAM_RUNS_COMMANDS)) ||
        (hosted->capabilities & SEAM_NEEDS_STOP)) {
        mark_unreadable(walk, hosted);
        return;
    }
    walk->stack_memory = &stack_memory.shown;
    add_confirmed(walk, hosted, copy);
    walk->stack_memory = &memory->shown;
    if (walk->script_count > 0) {
        drop_foreign_frames(walk);
    }
}
