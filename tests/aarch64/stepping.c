/* Unwinds at each instruction of a library's function, and of what that calls. */
#include <sys/mman.h>
#include <unwind.h>

#include "../programs/program.h"
#include "../unit/live.h"
#include "breakpoints.h"
#include "record/signals.h"

static Sample sample;
static Sample blocked;

/* Each step, for the tests to compare and count. */
static char steps[1 << 22];
static size_t steps_length;

#define NOTE(...) (steps_length += (size_t)sprintf(steps + steps_length, __VA_ARGS__))

typedef struct Comparison {
    size_t count; /* of our frames that libgcc has come to */
    bool differs;
} Comparison;

/* libgcc starts in the handler. What it calls a frame's CFA is the frame's stack pointer. */
static _Unwind_Reason_Code compare_frame(struct _Unwind_Context *context, void *argument) {
    Comparison *comparison = argument;
    const SeamNativeFrame *ours = &sample.native_frames[comparison->count];
    int is_interrupted = 0;
    const uintptr_t pc = _Unwind_GetIPInfo(context, &is_interrupted) - !is_interrupted;
    if (comparison->count == 0 && !is_interrupted) {
        return _URC_NO_REASON;
    }
    comparison->differs |=
        ours->pc != pc || (!is_interrupted && ours->sp != _Unwind_GetCFA(context));
    for (unsigned kept = 0; kept < SEAM_KEPT_REGISTERS; kept++) {
        comparison->differs |= seam_walk_register(&sample.walk.shown, comparison->count, kept) !=
                               _Unwind_GetGR(context, arch_kept_registers[kept]);
    }
    return ++comparison->count < sample.walk.native.count ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_binding(void) {
    struct dl_find_object linker;
    CHECK(_dl_find_object((void *)_r_debug.r_ldbase, &linker) == 0);
    for (size_t i = 0; i < sample.walk.native.count; i++) {
        const void *pc = (void *)sample.native_frames[i].pc;
        if (pc >= linker.dlfo_map_start && pc < linker.dlfo_map_end) {
            return true;
        }
    }
    return false;
}

static const char *judge(const Registers *registers) {
    /* libgcc goes astray in lazy binding, whose unwind entry is faulty. */
    if (is_binding()) {
        return sample.walk.native.is_whole ? "binding" : "unbound";
    }
    Comparison comparison = {0};
    _Unwind_Backtrace(compare_frame, &comparison);
    if (!sample.walk.native.is_whole || comparison.differs) {
        return "wrong";
    }
    /* libgcc cannot leave the PLT, which never changes the link register. */
    if (strcmp(breakpoints_section(registers->values[ARCH_PC]), ".plt") == 0) {
        const uintptr_t link = arch_strip(registers->values[ARCH_LINK]);
        return sample.native_frames[1].pc + 1 == link ? "plt" : "wrong";
    }
    return comparison.count == sample.walk.native.count ? "right" : "unjudged";
}

/* As if the thread were in the kernel, which tells only its pc and its stack pointer. */
static const char *judge_blocked(const Registers *registers) {
    Registers told = *registers;
    told.known = UINT64_C(1) << ARCH_PC | UINT64_C(1) << ARCH_SP;
    blocked.reach = REACH_BLOCKED;
    sample_take(&blocked, &breakpoints_memory, &told);
    const size_t missing = sample.walk.native.count - blocked.walk.native.count;
    for (size_t i = 1; i < blocked.walk.native.count && missing <= 1; i++) {
        if (blocked.native_frames[i].pc != sample.native_frames[i + missing].pc) {
            return "wrong";
        }
    }
    return missing == 0 ? "right" : missing == 1 ? "short" : "wrong";
}

static void check_step(const Registers *registers) {
    const uint32_t svc = 0xd4000001;
    sample_take(&sample, &breakpoints_memory, registers);
    const SeamNativeFrame *frames = sample.native_frames;
    const SeamNativeFrame *last = &frames[sample.walk.native.count - 1];
    CHECK(sizeof steps - steps_length > 4096);
    NOTE("%s", judge(registers));
    for (const SeamNativeFrame *frame = frames; frame <= last; frame++) {
        NOTE(" %x:%zu", (unsigned)frame->pc % 4096, last->sp - frame->sp);
    }
    NOTE("\n");
    if (*(const uint32_t *)frames[0].pc == svc) {
        NOTE("blocked-%s\n", judge_blocked(registers));
    }
}

/* The arguments are a library and its function. */
static void step(char **argv) {
    void (*function)(void) = (void (*)(void))dlsym(dlopen(argv[2], RTLD_LAZY), argv[3]);
    CHECK(function != NULL);
    breakpoints_add_library((void *)function);
    breakpoints_add_library(dlsym(RTLD_NEXT, "qsort"));
    breakpoints_add_library((void *)_r_debug.r_ldbase);
    breakpoints_start(check_step);
    function();
    breakpoints_stop();
    fputs(steps, stdout);
}

static void guarded_reads(char **argv) {
    (void)argv;
    const size_t page = (size_t)getpagesize();
    unsigned char *bytes =
        mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(bytes + page, page, PROT_NONE) == 0);
    for (size_t i = 0; i < page; i++) {
        bytes[i] = (unsigned char)(i % 255 + 1);
    }
    for (size_t size = 1; size < 100; size++) {
        const unsigned char *from = bytes + page - size;
        unsigned char copy[100] = {0};
        CHECK(arch_guarded_read(NULL, (uintptr_t)from, copy, size));
        CHECK(memcmp(copy, from, size) == 0 && copy[size] == 0);
        CHECK(!arch_guarded_read(NULL, (uintptr_t)from + 1, copy, size));
    }
}

static void wild_registers(char **argv) {
    (void)argv;
    enum { WORDS = 512 };
    uintptr_t stack[WORDS];
    const uintptr_t near[] = {0, (uintptr_t)stack, (uintptr_t)qsort, (uintptr_t)step,
                              UINTPTR_MAX - 8192};
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        Registers registers = {.known = UINT64_MAX};
        for (size_t i = 0; i < WORDS; i++) {
            random = seam_key_add(random, i);
            stack[i] = near[(random >> 32) % 5] + (random % 8192 & -(uintptr_t)(round % 2 ? 8 : 1));
        }
        memcpy(registers.values, stack, sizeof registers.values);
        sample_take(&sample, signals_current_memory(), &registers);
        CHECK(sample.walk.native.count >= 1 && sample.walk.native.count <= WIRE_MAX_FRAMES);
    }
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(step), CASE(guarded_reads), CASE(wild_registers)};
    (void)argc;
    CHECK(start_recorder(NULL) == 0);
    timers_stop(&thread_current()->timers); /* a tick's handler blocks SIGTRAP */
    return RUN_CASE(cases, argv);
}
