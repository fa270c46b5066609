#include "record/sample.h"

#include "record/channel.h"
#include "record/modules.h"
#include "record/signals.h"
#include "walk/deep.h"

/* The stack pointer when the process started. */
extern void *libc_stack_end __asm__("__libc_stack_end");

enum { MAX_RUNTIMES = 8 };

typedef struct Runtime {
    void (*_Atomic walk)(SeamWalk *walk, void *context); /* set last */
    void *context;
} Runtime;

static Runtime runtimes[MAX_RUNTIMES];
static atomic_uint runtime_count;
static RuleCache rule_cache;
static Unwinder unwinder_template = {
    .is_local = true, .cache = &rule_cache, .find_module = modules_find};

static uintptr_t find_context_return_address(void) {
    uintptr_t stack[32];
    ucontext_t context = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&context, sample_start, 0); /* never run */
    return arch_context_return_address(&context);
}

void sample_start(void) {
    unwinder_template.initial_sp = (uintptr_t)libc_stack_end;
    unwinder_template.context_return = find_context_return_address();
}

static void unwind_own_stack(const SeamMemory *memory, const Registers *registers,
                             NativeStack *stack) {
    Unwinder unwinder = unwinder_template;
    unwinder.memory = memory;
    unwind_stack(&unwinder, registers, stack);
}

__attribute__((noinline)) size_t seam_backtrace(SeamNativeFrame *frames, size_t capacity) {
    NativeStack stack = {.frames = frames, .capacity = capacity};
    Registers registers;
    if (capacity < UNWIND_MIN_CAPACITY) {
        return 0;
    }
    arch_registers_here(&registers);
    unwind_own_stack(signals_current_memory(), &registers, &stack);
    const size_t count = (stack.is_cut ? deep_cut_index(capacity) : stack.count) - 1;
    memmove(frames, frames + 1, count * sizeof *frames);
    return count;
}

bool seam_runtime_register(const SeamRuntimeInfo *info) {
    const unsigned index = runtime_count++;
    if (index >= MAX_RUNTIMES) {
        return false;
    }
    runtimes[index].context = info->context;
    runtimes[index].walk = info->walk;
    return true;
}

static void cut_script_frames(Sample *sample) {
    sample->script_count = deep_cut(sample->script_frames, sizeof *sample->script_frames,
                                    sample->script_count, WIRE_MAX_FRAMES);
    sample->script_is_cut = true;
}

void seam_walk_push(SeamWalk *walk, size_t host, SeamFunction function, uint32_t line,
                    uint32_t offset) {
    Sample *sample = (Sample *)walk;
    if (sample->script_count == WIRE_MAX_FRAMES) {
        cut_script_frames(sample);
    }
    sample->script_frames[sample->script_count++] =
        (WireScriptFrame){.function = function, .line = line, .offset = offset, .host = host};
}

void sample_take(Sample *sample, const SeamMemory *memory, const Registers *registers) {
    sample->native = (NativeStack){.frames = sample->native_frames, .capacity = WIRE_MAX_FRAMES};
    unwind_own_stack(memory, registers, &sample->native);
    sample->walk = (SeamWalk){.size = sizeof sample->walk,
                              .memory = memory,
                              .native = sample->native_frames,
                              .native_count = sample->native.count};
    sample->script_count = 0;
    sample->script_is_cut = false;
    for (size_t i = 0; i < MAX_RUNTIMES && runtimes[i].walk; i++) {
        runtimes[i].walk(&sample->walk, runtimes[i].context);
    }
    if (sample->script_is_cut) {
        cut_script_frames(sample);
    }
}

static WireNativeFrame encode_frame(const SeamNativeFrame *frame) {
    WireNativeFrame encoded = {.pc = frame->pc,
                               .module = unwind_frame_module(frame),
                               .function_offset = frame->pc - frame->function};
    if (frame->reserved & UNWIND_SIGNAL_FRAME) {
        encoded.function_offset = WIRE_SIGNAL_FRAME;
    } else if (!frame->function) {
        encoded.function_offset = WIRE_NO_FUNCTION;
    }
    return encoded;
}

void sample_send(const Sample *sample, WireId thread, int64_t weight, bool in_kernel) {
    const size_t native_count = sample->native.count;
    const size_t script_size = sample->script_count * sizeof(WireScriptFrame);
    const uint16_t cut = deep_cut_index(WIRE_MAX_FRAMES);
    const WireSample head = {.thread = thread,
                             .native_count = native_count,
                             .script_count = sample->script_count,
                             .native_cut = sample->native.is_cut ? cut : 0,
                             .script_cut = sample->script_is_cut ? cut : 0,
                             .in_kernel = in_kernel,
                             .whole = sample->native.is_whole,
                             .time = system_clock(CLOCK_MONOTONIC),
                             .weight = weight};
    Draft draft;
    WireSample *record = channel_begin(
        &draft, WIRE_SAMPLE, sizeof head + native_count * sizeof(WireNativeFrame) + script_size);
    if (!record) {
        channel_count_loss(weight);
        return;
    }
    *record = head;
    WireNativeFrame *native = (WireNativeFrame *)(record + 1);
    for (size_t i = 0; i < native_count; i++) {
        native[i] = encode_frame(&sample->native_frames[i]);
    }
    memcpy(native + native_count, sample->script_frames, script_size);
    channel_commit(&draft);
}
