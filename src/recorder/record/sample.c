#include "record/sample.h"

#include "record/channel.h"
#include "record/definitions.h"
#include "record/generated_code.h"
#include "record/handle_cache.h"
#include "record/journal.h"
#include "record/modules.h"
#include "record/script_loads.h"
#include "record/signals.h"
#include "record/walker_thread.h"
#include "walk/blocked.h"
#include "walk/deep.h"
#include "walk/encode.h"
#include "wire/processes.h"
#include "wire/walkers.h"

/* The stack pointer when the process started. */
extern void *libc_stack_end __asm__("__libc_stack_end");

enum { MAX_RUNTIMES = WIRE_MAX_WALKERS, MAX_OVERRIDES = 8 };

typedef struct Runtime {
    SeamWalker *walk;
    SeamUnwinder *unwind;
    void *context;
    atomic_bool is_ready; /* set last */
} Runtime;

static Runtime runtimes[MAX_RUNTIMES];
static atomic_uint runtime_count;
static WireWalkers remote;
static _Atomic uintptr_t overrides[MAX_OVERRIDES];
static atomic_uint override_count;
static bool is_shell;
static LARGE RuleCache rule_cache;

static bool ask_runtimes(NativeStack *stack, size_t count, SeamCaller *caller) {
    SeamWalk *walk = &((SampleWalk *)((char *)stack - offsetof(SampleWalk, native)))->shown;
    walk->native_count = count;
    for (const Runtime *runtime = runtimes; runtime < runtimes + MAX_RUNTIMES && runtime->is_ready;
         runtime++) {
        *caller = (SeamCaller){0};
        if (runtime->unwind && runtime->unwind(walk, caller, runtime->context)) {
            return true;
        }
    }
    return false;
}

void seam_unwind_override(uintptr_t function) {
    overrides[override_count++ % MAX_OVERRIDES] = function;
}

static bool is_overridden(uintptr_t function) {
    for (size_t i = 0; i < MAX_OVERRIDES; i++) {
        if (overrides[i] == function) {
            return true;
        }
    }
    return false;
}

static Unwinder unwinder_template = {.is_local = true,
                                     .cache = &rule_cache,
                                     .find_module = modules_find,
                                     .find_caller = ask_runtimes,
                                     .is_overridden = is_overridden};

static uintptr_t find_context_return_address(void) {
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, sample_start, 0); /* never run */
    return arch_context_return_address(&context);
}

void sample_start(void) {
    unwinder_template.initial_sp = (uintptr_t)libc_stack_end;
    unwinder_template.context_return = find_context_return_address();
    remote.cache = handle_cache_address();
    remote.cache_salt = handle_cache_salt_address();
    remote.loads = loads_address();
    remote.initial_sp = unwinder_template.initial_sp;
    remote.context_return = unwinder_template.context_return;
}

uintptr_t sample_remote_walkers(void) {
    return (uintptr_t)&remote;
}

static void begin_walk(SampleWalk *walk, const SeamMemory *memory, const Registers *registers,
                       SeamNativeFrame *frames, size_t capacity) {
    Unwinder unwinder = unwinder_template;
    unwinder.memory = memory;
    walk->native.frames = frames;
    walk->native.capacity = capacity;
    walk->shown = (SeamWalk){.size = sizeof walk->shown,
                             .memory = memory,
                             .native = frames,
                             .interrupted = walk->interrupted,
                             .weight = walk->weight};
    walk->script = NULL;
    walk->script_count = 0;
    walk->script_is_cut = false;
    if (walk->reach == REACH_BLOCKED) {
        unwinder.is_local = false; /* the thread may wake and end meanwhile */
        unwind_blocked(&unwinder, registers->values[ARCH_PC], registers->values[ARCH_SP],
                       &walk->native);
    } else if (walk->reach == REACH_SCRIPT) {
        frames[0] = (SeamNativeFrame){.sp = registers->values[ARCH_SP]};
        walk->native = (NativeStack){.frames = frames, .count = 1, .is_whole = true};
    } else {
        unwind_stack(&unwinder, registers, &walk->native);
    }
    walk->shown.native_count = walk->native.count;
}

void seam_walk_here(SeamWalker *walker, void *context) {
    enum { CAPACITY = 128 };
    SeamNativeFrame frames[CAPACITY];
    SampleWalk walk = {0};
    Registers registers;
    arch_registers_here(&registers);
    begin_walk(&walk, signals_current_memory(), &registers, frames, CAPACITY);
    if (walk.native.is_cut) {
        walk.shown.native_count = deep_cut_index(CAPACITY);
    }
    walker(&walk.shown, context);
}

uintptr_t seam_walk_register(const SeamWalk *walk, size_t frame, unsigned kept) {
    const bool exists = frame < walk->native_count && kept < SEAM_KEPT_REGISTERS;
    return exists ? unwind_register(walk->memory, &((const SampleWalk *)walk)->native, frame, kept)
                  : 0;
}

void seam_walk_relocate(SeamWalk *walk, size_t frame, uintptr_t pc) {
    if (frame < walk->native_count) {
        SeamNativeFrame *copy = &((SampleWalk *)walk)->native.frames[frame];
        copy->pc = pc;
        ((FrameNote *)copy->reserved)->module = modules_locate_function(pc).module;
    }
}

bool seam_runtime_register(const SeamRuntimeInfo *info) {
    SeamRuntimeInfo given;
    COPY_SIZED(&given, info);
    is_shell = is_shell || given.is_shell;
    if (given.name || given.is_shell) {
        definitions_add_runtime(&given);
    }
    if (!given.walk && !given.unwind) {
        return true;
    }
    const unsigned index = runtime_count++;
    if (index >= MAX_RUNTIMES) {
        return false;
    }
    runtimes[index].walk = given.walk;
    runtimes[index].unwind = given.unwind;
    runtimes[index].context = given.context;
    runtimes[index].is_ready = true;
    if (given.remote) {
        WireWalker *walker = &remote.walkers[index];
        memcpy(walker->name, given.remote, strnlen(given.remote, sizeof walker->name - 1));
        walker->state = (uintptr_t)given.remote_state;
    } else {
        walker_thread_want();
    }
    return true;
}

bool sample_is_in_shell(void) {
    return is_shell;
}

static void cut_script_frames(SampleWalk *walk) {
    walk->script_count =
        deep_cut(walk->script, sizeof *walk->script, walk->script_count, WIRE_MAX_FRAMES);
    walk->script_is_cut = true;
}

void seam_walk_push(SeamWalk *walk, size_t host, SeamFunction function, uint32_t line,
                    uint32_t offset) {
    SampleWalk *whole = (SampleWalk *)walk;
    if (!whole->script) {
        return;
    }
    if (whole->script_count == WIRE_MAX_FRAMES) {
        cut_script_frames(whole);
    }
    whole->script[whole->script_count++] =
        (WireScriptFrame){.function = function, .line = line, .offset = offset, .host = host};
}

void sample_take(Sample *sample, const SeamMemory *memory, const Registers *registers) {
    SampleWalk *walk = &sample->walk;
    begin_walk(walk, memory, registers, sample->native_frames, WIRE_MAX_FRAMES);
    walk->script = sample->script_frames;
    for (size_t i = 0; i < MAX_RUNTIMES && runtimes[i].is_ready; i++) {
        if (runtimes[i].walk) {
            runtimes[i].walk(&walk->shown, runtimes[i].context);
        }
    }
    if (walk->script_is_cut) {
        cut_script_frames(walk);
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
                           frame->function ? unwind_note(frame)->module : code_generation());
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
    const uint16_t cut = deep_cut_index(WIRE_MAX_FRAMES);
    return (WireSample){.thread = thread,
                        .native_count = sample->walk.native.count,
                        .script_count = sample->walk.script_count,
                        .native_cut = sample->walk.native.is_cut ? cut : 0,
                        .script_cut = sample->walk.script_is_cut ? cut : 0,
                        .whole = sample->walk.native.is_whole,
                        .time = sys_clock(CLOCK_MONOTONIC),
                        .weight = sample->walk.weight,
                        .count = 1};
}

static size_t size_of_frames(const WireSample *head) {
    return head->native_count * sizeof(WireNativeFrame) +
           head->script_count * sizeof(WireScriptFrame);
}

static void write_sample(WireSample *to, const WireSample *head, const Sample *sample) {
    WireNativeFrame *native = (WireNativeFrame *)(to + 1);
    *to = *head;
    for (size_t i = 0; i < head->native_count; i++) {
        native[i] = unwind_encode(&sample->native_frames[i]);
    }
    memcpy(native + head->native_count, sample->script_frames,
           head->script_count * sizeof(WireScriptFrame));
}

void sample_send(const Sample *sample, WireId thread, bool in_kernel) {
    WireSample head = describe(sample, thread);
    head.in_kernel = in_kernel;
    const uint64_t key = channel_is_shared() ? 0 : key_of_equals(sample, &head);
    if (key && add_to_equal(key, &head)) {
        return;
    }
    Draft draft;
    WireSample *record = channel_begin(&draft, WIRE_SAMPLE, sizeof head + size_of_frames(&head));
    if (!record) {
        channel_count_loss(head.weight);
        return;
    }
    write_sample(record, &head, sample);
    channel_commit(&draft);
    if (key) {
        seam_remember(key, journal_handle(record));
    }
}

void sample_send_stack(const Sample *sample, WireId thread, WireId id) {
    const WireSample head = describe(sample, thread);
    Draft draft;
    WireStack *record = channel_begin(&draft, WIRE_STACK, sizeof *record + size_of_frames(&head));
    if (record) {
        record->id = id;
        write_sample(&record->sample, &head, sample);
        channel_commit(&draft);
    }
}
