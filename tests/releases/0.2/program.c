/*
 * A small VM for release 0.2's headers. It has a walker, generated code with an unwinder, an
 * allocator of its own, and a thread that blocks. program.json says what its profile must hold.
 */
#include <pthread.h>
#include <seam/allocator.h>
#include <seam/runtime.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { WORK_MILLISECONDS = 60, NAP_MILLISECONDS = 200, CELLS = 4096, CELL_SIZE = 16384 };
enum { CALLER_LINE = 5, CALLEE_LINE = 14, COMPILED_LINE = 22, INLINED_LINE = 31 };

/* One call in the guest language. It is on the stack of the `interpret` that runs it. */
typedef struct Call {
    SeamFunction function;
    uint32_t line;
    const struct Call *caller;
} Call;

static __thread const Call *volatile innermost;

/* A copy with junk after it, which a library that reads past `size` takes for newer fields. */
static const void *before_junk(const void *info) {
    static __thread size_t copy[64];
    memset(copy, 0xa5, sizeof copy);
    return memcpy(copy, info, *(const size_t *)info);
}

#define SIZED(type, ...) before_junk(&(type){.size = sizeof(type), __VA_ARGS__})

static SeamFunction function_named(const char *name) {
    return seam_function_define(SIZED(SeamFunctionInfo, .name = name, .prefix = "Guest",
                                      .separator = ":", .file = "guest", .source = SEAM_NO_SOURCE));
}

__attribute__((noinline)) static void work(void) {
    const clock_t start = clock();
    do {
        for (volatile int left = 100000; left > 0; left--) {
        }
    } while ((clock() - start) * 1000 / CLOCKS_PER_SEC < WORK_MILLISECONDS);
}

/* ---- The interpreter ---- */

__attribute__((noinline)) void interpret(const char *name, uint32_t line, void (*body)(void)) {
    const Call call = {function_named(name), line, innermost};
    innermost = &call;
    body();
    innermost = call.caller;
}

static void walk(SeamWalk *sample, void *context) {
    (void)context;
    Call call = {.caller = innermost};
    for (size_t host = 0; host + 1 < sample->native_count; host++) {
        const uintptr_t address = (uintptr_t)call.caller;
        if (sample->native[host].sp <= address && address < sample->native[host + 1].sp &&
            sample->memory->read(sample->memory, address, &call, sizeof call)) {
            seam_walk_push(sample, host, call.function, call.line, SEAM_NO_OFFSET);
        }
    }
}

static void call_again(void) {
    interpret("callee", CALLEE_LINE, work);
}

static void nap(void) {
    if (nanosleep(&(struct timespec){.tv_nsec = NAP_MILLISECONDS * 1000000L}, NULL) != 0) {
        abort();
    }
}

static void *second_thread(void *unused) {
    interpret("napper", 1, nap);
    return unused;
}

/* ---- Generated code ---- */

/* push rbp; xor ebp, ebp; call rdi; pop rbp; ret. No frame pointer leads to its caller. */
static const unsigned char instructions[] = {0x55, 0x31, 0xed, 0xff, 0xd7, 0x5d, 0xc3};
enum { CALL_START = 3, CALL_END = 5, RBP = 1, PAGE = 4096 };

static unsigned char *code;

static bool unwind(const SeamWalk *sample, SeamCaller *caller, void *context) {
    const SeamNativeFrame *frame = &sample->native[sample->native_count - 1];
    const uintptr_t offset = frame->pc - *(const uintptr_t *)context;
    if (offset < CALL_START || offset > CALL_END) {
        return false;
    }
    caller->saved_at[RBP] = frame->sp;
    caller->sp = frame->sp + 2 * sizeof(uintptr_t);
    return sample->memory->read(sample->memory, frame->sp + sizeof(uintptr_t),
                                &caller->return_address, sizeof caller->return_address);
}

static void compile_and_run(void) {
    const SeamFunction compiled = function_named("compiled");
    const SeamCodePlace places[] = {{0, 0, COMPILED_LINE, 0},
                                    {0, function_named("inlined"), INLINED_LINE, 2}};
    seam_instruction_define(SIZED(SeamInstruction, .function = compiled, .opcode = "CALL"));
    memcpy(code, instructions, sizeof instructions);
    seam_code_load(SIZED(SeamCodeInfo, .start = (uintptr_t)code, .length = sizeof instructions,
                         .function = compiled, .tier = "baseline", .places = places,
                         .place_count = 2));
    ((void (*)(void (*)(void)))code)(work);
    seam_code_unload((uintptr_t)code);
}

/* ---- The heap ---- */

/* Every second cell stays live. */
static void allocate(void) {
    static char heap[CELLS][CELL_SIZE];
    for (int cell = 0; cell < CELLS; cell++) {
        SEAM_COUNTED("heap/cell");
        if (!seam_allocation_passes(CELL_SIZE)) {
            seam_allocated(heap[cell], CELL_SIZE);
        }
        if (cell % 2 && !seam_free_passes(heap[cell])) {
            seam_freed(heap[cell]);
        }
    }
    seam_measure(SIZED(SeamMeasure, .name = "sweep", .kind = SEAM_MEASURE_PHASE,
                       .layer = SEAM_LAYER_GC, .value = 1000, .time = seam_now()));
}

int main(void) {
    code = mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED) {
        return EXIT_FAILURE;
    }
    seam_runtime_register(SIZED(SeamRuntimeInfo, .walk = walk, .unwind = unwind, .context = &code,
                                .name = "Guest", .version = "1.0"));
    seam_start(SIZED(SeamOptions, .rate = 1000));
    interpret("caller", CALLER_LINE, call_again);
    interpret("jitting", 1, compile_and_run);
    interpret("allocating", 1, allocate);

    pthread_t thread;
    if (pthread_create(&thread, NULL, second_thread, NULL) != 0) {
        return EXIT_FAILURE;
    }
    pthread_join(thread, NULL);

    SeamFigures cells = {.size = sizeof cells};
    seam_read("heap/cell", &cells);
    printf("%lld cells\n", (long long)cells.count);
    seam_report(stderr, SIZED(SeamReportOptions, .sort = SEAM_BY_NAME));
    return seam_save("saved.seam") ? EXIT_SUCCESS : EXIT_FAILURE;
}
