#include "record/sample.h"

#include "record/channel.h"
#include "record/host.h"
#include "record/journal.h"
#include "record/modules.h"
#include "record/runtimes.h"
#include "record/script_loads.h"
#include "record/signals.h"
#include "walk/blocked.h"
#include "walk/deep.h"
#include "wire/processes.h"

/* The stack pointer when the process started. */
extern void *libc_stack_end __asm__("__libc_stack_end");

static LARGE RuleCache rule_cache;

static bool ask_runtimes(NativeStack *stack, size_t count, SeamCaller *caller) {
    SeamWalk *walk = &((Walk *)((char *)stack - offsetof(Walk, native)))->shown;
    walk->native_count = count;
    return runtimes_unwind(walk, caller);
}

static Unwinder unwinder_template = {.is_local = true,
                                     .cache = &rule_cache,
                                     .find_module = modules_find,
                                     .find_caller = ask_runtimes,
                                     .is_overridden = runtimes_override};

static uintptr_t find_context_return_address(void) {
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, sample_start, 0); /* never run */
    return arch_context_return_address(&context);
}

void sample_start(void) {
    unwinder_template.initial_sp = (uintptr_t)libc_stack_end;
    unwinder_template.context_return = find_context_return_address();
    WireWalkers *remote = runtimes_remote_table();
    remote->cache = handle_cache_address();
    remote->cache_salt = handle_cache_salt_address();
    remote->loads = loads_address();
    remote->initial_sp = unwinder_template.initial_sp;
    remote->context_return = unwinder_template.context_return;
}

/* Set the walk's native frames, and what it shows of the interruption, first. */
static void unwind(Walk *walk, Reach reach, const SeamMemory *memory, const Registers *registers) {
    Unwinder unwinder = unwinder_template;
    unwinder.memory = walk->stack_memory = walk->shown.memory = memory;
    walk->shown.size = sizeof walk->shown;
    walk->shown.native = walk->native.frames;
    walk->script = NULL;
    if (reach == REACH_BLOCKED) {
        unwinder.is_local = false; /* the thread may wake and end meanwhile */
        unwind_blocked(&unwinder, *registers, &walk->native);
    } else if (reach == REACH_SCRIPT) {
        walk->native.frames[0] = (SeamNativeFrame){.sp = registers->values[ARCH_SP]};
        walk->native = (NativeStack){.frames = walk->native.frames, .count = 1, .is_whole = true};
    } else {
        unwind_stack(&unwinder, registers, &walk->native);
    }
    walk_begin_script(walk);
}

void seam_walk_here(SeamWalker *walker, void *context) {
    enum { CAPACITY = 128 };
    SeamNativeFrame frames[CAPACITY];
    Walk walk = {.native = {.frames = frames, .capacity = CAPACITY}};
    Registers registers;
    arch_registers_here(&registers);
    unwind(&walk, REACH_ALL, signals_current_memory(), &registers);
    if (walk.native.is_cut) {
        walk.shown.native_count = deep_cut_index(CAPACITY);
    }
    walker(&walk.shown, context);
}

/*
 * Between two ticks, the program pushes what a walk reads out of the processor's cache, and a walk
 * waits for one miss at a time. But it needs mostly what the last one did, so those can overlap.
 */
static void prefetch_for(Sample *sample) {
    const SeamNativeFrame *frames = sample->native_frames;
    for (size_t i = 0; i < sample->walk.native.count; i++) {
        __builtin_prefetch((const void *)(frames[i].sp - sizeof frames[i].pc));
        __builtin_prefetch(rule_cache_entry(&rule_cache, frames[i].pc + 1));
    }
    handle_cache_begin_sample(&sample->recalls);
}

void sample_take(Sample *sample, const SeamMemory *memory, const Registers *registers) {
    Walk *walk = &sample->walk;
    if (sample->interrupted) {
        prefetch_for(sample);
    }
    walk->native.frames = sample->native_frames;
    walk->native.capacity = WIRE_MAX_FRAMES;
    walk->shown = (SeamWalk){.interrupted = sample->interrupted, .weight = sample->weight};
    unwind(walk, sample->reach, memory, registers);
    walk->script = sample->script_frames;
    runtimes_walk(&walk->shown);
    walk_end_script(walk);
    if (sample->interrupted) {
        handle_cache_end_sample();
    }
}

/*
 * A process that keeps its own samples adds up the equal ones of a stretch of time. The stretches
 * grow with the thread's age, so memory hardly does.
 */
static uint64_t key_of_equals(const Sample *sample, const WireSample *head) {
    enum { SHORTEST_STRETCH_BITS = 24, STRETCHES_PER_DOUBLING_BITS = 2 };
    static THREAD_LOCAL int64_t first_time;
    first_time = first_time ? first_time : head->time;
    const uint64_t age = (uint64_t)(head->time - first_time) >> SHORTEST_STRETCH_BITS;
    const int dropped =
        63 - __builtin_clzll(age | 1U << STRETCHES_PER_DOUBLING_BITS) - STRETCHES_PER_DOUBLING_BITS;
    uint64_t key =
        seam_key_add(age >> dropped << dropped, (uint64_t)head->thread << 1 | head->in_kernel);
    for (size_t i = 0; i < head->native_count; i++) {
        const SeamNativeFrame *frame = &sample->native_frames[i];
        key = seam_key_add(seam_key_add(key, frame->pc),
                           frame->function ? unwind_note(frame)->module : host_code_generation());
    }
    for (const WireScriptFrame *frame = sample->script_frames;
         frame < sample->script_frames + head->script_count; frame++) {
        key = seam_key_add(key, (uint64_t)frame->function << 32 | frame->line);
        key = seam_key_add(key, (uint64_t)frame->host << 32 | frame->offset);
    }
    return key;
}

static bool add_to_equal(uint64_t key, const WireSample *head) {
    const uint32_t handle = seam_recall(key);
    WireSample *equal = handle ? journal_body(handle) : NULL;
    if (equal) {
        equal->time = equal->count ? equal->time : head->time;
        equal->weight += head->weight;
        equal->count++;
    }
    return equal != NULL;
}

static WireSample describe(const Sample *sample, WireId thread) {
    WireSample head = {
        .thread = thread, .time = sys_clock(CLOCK_MONOTONIC), .weight = sample->weight, .count = 1};
    walk_describe(&sample->walk, &head);
    return head;
}

void sample_send(const Sample *sample, WireId thread, bool in_kernel) {
    WireSample head = describe(sample, thread);
    head.in_kernel = in_kernel;
    const uint64_t key = channel_is_shared() ? 0 : key_of_equals(sample, &head);
    if (key && add_to_equal(key, &head)) {
        return;
    }
    Draft draft;
    WireSample *record = channel_begin(&draft, WIRE_SAMPLE, sizeof head + wire_frames_size(&head));
    if (!record) {
        channel_count_loss(head.weight);
        return;
    }
    *record = head;
    walk_encode(&sample->walk, (WireNativeFrame *)(record + 1));
    channel_commit(&draft);
    if (key) {
        seam_remember(key, journal_handle(record));
    }
}

void sample_send_stack(const Sample *sample, WireId thread, WireId id) {
    const WireSample head = describe(sample, thread);
    Draft draft;
    WireStack *record = channel_begin(&draft, WIRE_STACK, sizeof *record + wire_frames_size(&head));
    if (record) {
        *record = (WireStack){id, head};
        walk_encode(&sample->walk, (WireNativeFrame *)(record + 1));
        channel_commit(&draft);
    }
}
