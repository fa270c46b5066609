/*
 * How a language runtime puts its own frames into Seam's profiles. It defines each function once.
 * Then it reports calls in either of two ways, or in both:
 *
 *   - It calls seam_enter and seam_leave. That gives exact counts, and frames in sampled stacks.
 *   - It registers a walker, which reads the VM's own frames at each sample, and costs nothing in
 *     between.
 *
 * A runtime that generates machine code also says where that is, under "Generated code".
 *
 * The rules at the top of seam.h hold here too, except that a walker, which runs in a signal
 * handler, may call everything outside "Calls", "Fibers" and "Allocations".
 */
#ifndef SEAM_RUNTIME_H
#define SEAM_RUNTIME_H

#include <seam/seam.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Functions ---- */

/* A handle is valid in every thread and in forked children. Zero means none. */
typedef uint32_t SeamFunction;
typedef uint32_t SeamSource;

/* A `source` for a script whose `file` is only a title, and whose text is not available. */
#define SEAM_NO_SOURCE UINT32_MAX

/*
 * A `source` for a function that is being autoloaded, and has no file yet. Seam merges it with the
 * next function of that name that has a file.
 */
#define SEAM_LATER_SOURCE (UINT32_MAX - 1)

typedef struct SeamFunctionInfo {
    size_t size;
    const char *name;       /* "deposit"; NULL if it has none */
    const char *prefix;     /* its module, class or namespace: "Account" */
    const char *separator;  /* what joins the two; "." unless given */
    const char *file;       /* a path, or any name for a script that is no file */
    const char *language;   /* an adapter's name, if it can name functions from their source */
    const char *parameters; /* "self,amount": helps that adapter where a line has two functions */
    uint32_t line;          /* where the definition starts, from 1 */
    uint32_t last_line;
    SeamSource source; /* the script's text, if `file` cannot be opened to get it */
    uint32_t variant;  /* keeps apart functions that agree in name, file and lines */
    uintptr_t native;  /* for a builtin: the C function that implements it */
    uintptr_t object;  /* the address of its compiled code, if each load of `file` makes its own */
    /* Only seam_remember keeps the handle. A long recording may then forget it and the function. */
    bool is_cached;
} SeamFunctionInfo;

/* Equal definitions are one function in the profile. Returns zero if Seam's buffers are full; the
 * call can then be repeated later. "No room" means the same below. */
SEAM_API SeamFunction seam_function_define(const SeamFunctionInfo *info);

/* Stores the text of a script that is no file. Returns zero past 1 MiB, or if there is no room. */
SEAM_API SeamSource seam_source_define(const char *text, size_t length);

/* Adds a folder in which to look for each relative `file` that the working directory lacks. */
SEAM_API void seam_source_folder(const char *path);

/*
 * Whether the runtime has opened this relative path in several folders. Equal definitions may then
 * be different functions, so define one for each `object`.
 */
SEAM_API bool seam_file_is_ambiguous(const char *file);

/* One instruction of a function's bytecode, for `seam annotate` and `--view opcodes`. */
typedef struct SeamInstruction {
    size_t size;
    SeamFunction function;
    uint32_t offset;      /* as samples give it */
    uint32_t line;        /* or zero */
    const char *opcode;   /* "GETFIELD" */
    const char *operands; /* "2 0 1 ; name", or NULL */
} SeamInstruction;

/* Instructions may be defined in any order, at any time. Returns false if there is no room. */
SEAM_API bool seam_instruction_define(const SeamInstruction *instruction);

/*
 * A cache of handles, for walkers. A VM reuses the addresses of collected functions, so make the
 * key from an object's contents as well as its address. Seam may forget any entry at any time;
 * seam_recall then returns zero.
 */
SEAM_API void seam_remember(uint64_t key, uint32_t handle);
SEAM_API uint32_t seam_recall(uint64_t key);

/* Folds one more value into a key. Start from zero. */
static inline uint64_t seam_key_add(uint64_t key, uint64_t value) {
    const uint64_t mixed = (key ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 32);
}

/* ---- Calls ---- */

/* Flags for seam_enter, beside SEAM_TIMED. */
enum {
    SEAM_UNCOUNTED =
        2,          /* the call began earlier: before seam_start, or in a captured continuation */
    SEAM_WALKED = 4 /* a walker puts this frame into sampled stacks, so Seam must not */
};

/* Enters a function. Its frame stays until seam_leave, even if the calling C function returns. */
#define seam_enter(function, flags) SEAM_IF_ON_(seam_enter_(function, flags, SEAM_HERE_))

/* Replaces the frame of `token` with another, so that a loop of tail calls takes constant space. */
#define seam_tail_call(token, function, flags) \
    __extension__({                            \
        seam_leave(token);                     \
        seam_enter(function, flags);           \
    })

SEAM_API SeamToken seam_enter_(SeamFunction function, unsigned flags, void *frame,
                               void *return_address) SEAM_PROBE_;

#define SEAM_NO_OFFSET UINT32_MAX

typedef struct SeamPosition {
    uint32_t line;   /* or zero */
    uint32_t offset; /* in the function's bytecode, or SEAM_NO_OFFSET */
} SeamPosition;

/* Returns the current line and offset of a call. It runs in a signal handler, on the thread that it
 * asks about. */
typedef SeamPosition SeamLocator(const void *activation);

/*
 * Has Seam call `locate` for the frame of `token` at each sample. `activation` is passed to it, and
 * must stay valid until the frame is left.
 */
SEAM_API void seam_watch(SeamToken token, SeamLocator *locate, const void *activation);

/* Does seam_read for many functions, as cheaply as for one. Set `size` in each of `figures`. */
SEAM_API void seam_read_functions(const SeamFunction *functions, SeamFigures *figures,
                                  size_t count);

/* ---- Fibers ---- */

/*
 * A fiber holds a coroutine's frames. While it runs, on any thread, its frames are shown as called
 * by the code that resumed it. While it is suspended, they get no time. To switch from one fiber
 * to another that it does not call, suspend the first and resume the second.
 */
typedef struct SeamFiber SeamFiber;

/* These call malloc. If that fails the fiber is NULL, and the other functions ignore it. */
SEAM_API SeamFiber *seam_fiber_create(void);
SEAM_API void seam_fiber_resume(SeamFiber *fiber);

/* Also suspends the fibers that it has resumed, if they are still running. */
SEAM_API void seam_fiber_suspend(SeamFiber *fiber);
SEAM_API void seam_fiber_destroy(SeamFiber *fiber);

/* ---- Threads ---- */

/*
 * Gives the calling thread, or in a walker the walked one, the name that the runtime has for it.
 * The profile shows the latest name, up to 255 bytes, in place of the kernel's. The kernel's name
 * does not change. An empty name or NULL takes the name away. A forked child inherits it. A thread
 * that is not being sampled gets no name.
 */
SEAM_API void seam_thread_name(const char *name);

/* ---- Walking ---- */

/* The profiled program's memory. `read` returns false where a plain load would crash. */
typedef struct SeamMemory SeamMemory;
struct SeamMemory {
    bool (*read)(const SeamMemory *memory, uintptr_t address, void *to, size_t size);
};

/* How many registers a call preserves. */
#if defined(__x86_64__)
#define SEAM_KEPT_REGISTERS 6 /* rbx, rbp, and r12 to r15 */
#define SEAM_RESERVED_WORDS_ 2
#elif defined(__aarch64__) && defined(__LP64__) && defined(__AARCH64EL__)
#define SEAM_KEPT_REGISTERS 11 /* x19 to x29 */
#define SEAM_RESERVED_WORDS_ 5
#else
#error "Seam does not support this processor"
#endif

typedef struct SeamNativeFrame {
    uintptr_t pc; /* inside the running instruction, which in a caller is the call */
    uintptr_t sp;
    uintptr_t function; /* where its function starts, or zero if that is unknown */
    uint64_t reserved[SEAM_RESERVED_WORDS_];
} SeamNativeFrame;

/* One sample in progress. Seam owns it, and it lasts until the walker returns. */
typedef struct SeamWalk {
    size_t size;
    const SeamMemory *memory;
    const SeamNativeFrame *native; /* innermost first */
    size_t native_count;
    const void
        *interrupted; /* the ucontext_t of the innermost frame; NULL if it is not available */
    int64_t weight;   /* the nanoseconds that the sample stands for; zero for other walks */
    /* The rest is set only when an adapter walks a thread from outside: see adapter.h. */
    int thread;               /* what gettid returns in that thread */
    uintptr_t thread_pointer; /* the address of its thread-local variables; zero if unknown */
    bool is_late;             /* the thread has run on since its native frames were copied */
} SeamWalk;

/* The value that a callee-saved register has in a native frame, or zero if it is unknown. `kept` is
 * below SEAM_KEPT_REGISTERS. An interpreter usually keeps its program counter in one of them. */
SEAM_API uintptr_t seam_walk_register(const SeamWalk *walk, size_t frame, unsigned kept);

/*
 * Adds a script frame outside those added so far. `host` is the index of the native frame that
 * runs it: the script frame goes between that frame and its callee. A zero `function` shows as a
 * frame that could not be read. `line` may be zero, and the bytecode `offset` SEAM_NO_OFFSET. If
 * unwinding has stopped short of the host, give `native_count`.
 */
SEAM_API void seam_walk_push(SeamWalk *walk, size_t host, SeamFunction function, uint32_t line,
                             uint32_t offset);

/*
 * Says that a native frame runs a copy of a module's code, and gives its `pc` in the module itself.
 * The frame then gets the module's names.
 */
SEAM_API void seam_walk_relocate(SeamWalk *walk, size_t frame, uintptr_t pc);

/*
 * A walker runs in a signal handler, on the sampled thread, at any instruction of the VM. It must
 * be async-signal-safe, use at most 8 kB of stack, and read the VM through `walk->memory` alone.
 * Under `seam record` it also runs where a thread starts a process, or allocates. With the wall
 * clock it also runs for blocked threads. It then runs on a thread of Seam's, which shares the
 * blocked thread's thread-local variables, but does not know all of its registers.
 */
typedef void SeamWalker(SeamWalk *walk, void *context);

/* An unwinder's answer: where a frame has saved its caller's registers. It starts as zeros. */
typedef struct SeamCaller {
    uintptr_t sp; /* as it is when the call returns */
    uintptr_t return_address;
    uintptr_t saved_at[SEAM_KEPT_REGISTERS]; /* an address; zero if the register is unchanged */
    /*
     * Or, for code that a compiler has described, the address of its FDE in a loaded .eh_frame.
     * Seam caches what it reads there for as long as `entry_version` stays the same. Use one
     * version for all entries, and add one to it whenever any code is freed.
     */
    uintptr_t entry;
    uint32_t entry_version;
    /*
     * The rest are for code in a module. From outside, frames on another stack are found by frame
     * pointers, and have an `sp` of zero: of those, only `function` and `is_outermost` are asked.
     */
    uintptr_t function; /* where the frame's own function starts, if that is known */
    bool is_outermost;  /* it has no caller */
    bool is_elsewhere;  /* its caller is on another stack */
} SeamCaller;

/*
 * Finds the caller of the outermost frame in `walk`, whose code has no unwind entry in any module.
 * It runs as a walker does, but cannot push frames. If no runtime's returns true, Seam takes the
 * frame to keep a frame pointer.
 */
typedef bool SeamUnwinder(const SeamWalk *walk, SeamCaller *caller, void *context);

/* What a runtime can declare about itself. Each flag changes how Seam treats the whole process. */
typedef enum SeamCapability {
    /*
     * Only script frames matter. All native frames fold into the innermost script frame, and the
     * walker may be given a single blank native frame in place of the stack.
     */
    SEAM_SCRIPT_FRAMES_ONLY = 1,
    /*
     * The runtime's job is to start other programs and wait for them. Each fork is then a command,
     * and its wall time goes to the script line that waits for it.
     */
    SEAM_RUNS_COMMANDS = 2,
    /* It runs on its first thread's stack alone, so Seam may use a few kB of that stack. */
    SEAM_HAS_ONE_STACK = 4,
    /* A function's name always means its latest definition, even if that is in another file. */
    SEAM_REPLACES_FUNCTIONS = 8,
    /*
     * For an adapter: the module at `address` opens scripts through libc's open or fopen. Seam then
     * finds a relative `file` in the working directory in which it was opened.
     */
    SEAM_OPENS_SCRIPTS = 16,
    SEAM_HAS_TASKS = 32, /* for an adapter that has `list_tasks` */
    /*
     * For an adapter: all its script frames are on the native stack, as a JIT's are. From outside,
     * its walker then gets the whole stack and the registers as they were at the sample.
     */
    SEAM_FRAMES_ON_STACK = 64,
    /*
     * For an adapter: its walker needs the registers and the VM's heap as they are at one moment.
     * From outside, Seam then stops the thread for each sample, and takes fewer of them.
     */
    SEAM_NEEDS_STOP = 128,
    /*
     * For an adapter: its walker reads thread-local variables. In a process that has no recorder,
     * Seam then looks up `thread_pointer` for each walk.
     */
    SEAM_READS_THREAD_LOCALS = 256,
    SEAM_SHELL =
        SEAM_SCRIPT_FRAMES_ONLY | SEAM_RUNS_COMMANDS | SEAM_HAS_ONE_STACK | SEAM_REPLACES_FUNCTIONS
} SeamCapability;

/* Every field but `size` is optional. */
typedef struct SeamRuntimeInfo {
    size_t size;
    SeamWalker *walk;
    void *context; /* kept, not copied */
    SeamUnwinder *unwind;
    /* For the VM report. Registering the same name and module again replaces the first. */
    const char *name; /* "LuaJIT" */
    const char *version;
    uintptr_t address;     /* any address in the VM's program or library */
    const char *language;  /* the adapter whose `classify` sorts that module's functions */
    bool is_shell;         /* the same as SEAM_SHELL in `capabilities` */
    uint64_t capabilities; /* SeamCapability flags */
} SeamRuntimeInfo;

/*
 * Calls its walker and unwinder at each sample from now on. Returns false if eight runtimes that
 * have either are registered already. The same walker, unwinder and context again change nothing.
 */
SEAM_API bool seam_runtime_register(const SeamRuntimeInfo *info);

/*
 * Makes Seam ask the unwinders about frames of the function that starts at this address, before it
 * uses the function's unwind entry. This is for an interpreter in assembly whose entry is right for
 * only a part of its code. Seam keeps only the eight most recent overrides.
 */
SEAM_API void seam_unwind_override(uintptr_t function);

/* ---- Generated code ---- */

/*
 * Maps a range of machine code to its source. The range goes from `start` to the next higher start.
 * Several places with the same start give a function and those inlined into it, outermost first.
 */
typedef struct SeamCodePlace {
    uint32_t start;        /* in bytes from the code's first */
    SeamFunction function; /* zero for the code's own */
    uint32_t line;         /* or zero */
    uint32_t offset;       /* in the function's bytecode, or SEAM_NO_OFFSET */
} SeamCodePlace;

/* Flags of SeamCodeInfo. */
enum {
    SEAM_CODE_INTERPRETS = 1, /* its time is in the script layer, and not jit */
    SEAM_CODE_LATE = 2, /* it may have run already, so it gets earlier, unnamed samples there too */
    /* It is loaded again whenever seam_recall has lost it. A long recording may then forget it. */
    SEAM_CODE_CACHED = 4
};

typedef struct SeamCodeInfo {
    size_t size;
    uintptr_t start;
    size_t length; /* under 4 GiB */
    /*
     * The function that the code was compiled from. Some code has none: a stub, or a trace whose
     * frames a walker gives. It is shown as `name`, and by default folds into its caller.
     */
    SeamFunction function;
    const char *name;
    const char *tier; /* "baseline", "C2" */
    unsigned flags;
    const SeamCodePlace *places; /* by start; at most a million */
    size_t place_count;
    const void *bytes; /* its instructions, if they are not at `start` yet */
} SeamCodeInfo;

/*
 * Samples in the code get its names from now until it is unloaded, or other code is loaded or moved
 * over it. Seam copies the places, and the first 16 MiB of the bytes. It returns false if there is
 * no room, and the profile then has a warning.
 */
SEAM_API bool seam_code_load(const SeamCodeInfo *info);

/* `from` and `start` are where loaded code starts now. Call these before it can run again. */
SEAM_API void seam_code_move(uintptr_t from, uintptr_t to);
SEAM_API void seam_code_unload(uintptr_t start);

/* ---- Measures, where those of seam.h cannot be used ---- */

/* Profiles store these numbers, so they never change. */
typedef enum SeamMeasureKind {
    SEAM_MEASURE_COUNTER = 0,
    SEAM_MEASURE_EVENT = 1,
    SEAM_MEASURE_GAUGE = 2,
    SEAM_MEASURE_FACT = 3,
    SEAM_MEASURE_PHASE = 4
} SeamMeasureKind;

typedef struct SeamMeasure {
    size_t size;
    const char *name; /* one that ends in "bytes" is shown as a size */
    SeamMeasureKind kind;
    SeamLayer layer; /* of a phase: GC for a collection, COMPILER for a compaction of code */
    int64_t value;   /* for a phase, the nanoseconds that it took; unused for an event */
    int64_t count;   /* of the events or phases that it adds up; one unless given */
    int64_t time;    /* by seam_now, when it happened or ended; now unless given */
} SeamMeasure;

/*
 * Records a measure from a walker, from a VM's callback that may not lock, or for a phase that is
 * not one block of C. It does not change the layer of any sample. Each call takes about 100 ns, and
 * 64 bytes unless `seam record` runs.
 */
SEAM_API void seam_measure(const SeamMeasure *measure);

/* CLOCK_MONOTONIC, in nanoseconds. */
SEAM_API int64_t seam_now(void);

/* ---- Allocations ---- */

/*
 * `seam record --alloc` sees malloc by itself. These are for a VM that has an allocator of its own.
 * Each takes a nanosecond or two, except for the few blocks that are sampled, when walkers run.
 */
SEAM_API bool seam_wants_allocations(void);

/* A NULL block is ignored. To resize a block is to free it, and allocate another. */
SEAM_API void seam_allocated(const void *block, size_t size) SEAM_PROBE_;

/* Call it before the address can be given out again. Any address will do, reported or not. */
SEAM_API void seam_freed(const void *block) SEAM_PROBE_;

/* For a collector that copies. The block stays live, and is not counted again. */
SEAM_API void seam_moved(const void *from, const void *to) SEAM_PROBE_;

/*
 * Put these around code that gets the VM's memory from malloc, or from another allocator that
 * reports: nothing that the thread allocates between them counts. The pair may nest, but a longjmp
 * must not leave it. seam_allocator_leave also reports `block`, as seam_allocated does. After
 * growing a pool, give it NULL and zero.
 */
SEAM_API void seam_allocator_enter(void) SEAM_PROBE_;
SEAM_API void seam_allocator_leave(const void *block, size_t size) SEAM_PROBE_;

/*
 * Put these around code that destroys the VM. If the program does no more work afterwards, what the
 * thread frees between them still counts as live at the end. They do not nest.
 */
SEAM_API void seam_teardown_begin(void);
SEAM_API void seam_teardown_end(void);

/*
 * The same for a VM that cannot be changed: it is being destroyed while the native function that
 * starts there is on the stack. Each free of a sampled block then costs a walk of the stack.
 * Returns false if eight functions are marked already.
 */
SEAM_API bool seam_teardown_mark(uintptr_t function);

/* ---- The VM's own code ---- */

/*
 * Puts the native functions that start in [start, end) in a layer; the narrowest mark wins. Mark
 * the whole VM as RUNTIME and its interpreter loop as SCRIPT. GC and COMPILER also cover all that
 * a function calls, so their entry points are enough.
 */
SEAM_API void seam_code_mark(uintptr_t start, uintptr_t end, SeamLayer layer);

/*
 * Calls a walker on the calling thread's innermost native frames, at least 64 of them, and records
 * nothing. It is for finding the functions of a VM that has no symbols.
 */
SEAM_API void seam_walk_here(SeamWalker *walk, void *context);

/* Shows a message with the profile, such as why a runtime has no script frames. */
SEAM_API void seam_warn(const char *message);

#ifdef SEAM_DISABLE
#define seam_function_define(...) SEAM_REMOVED_(seam_function_define(__VA_ARGS__), 0U)
#define seam_source_define(...) SEAM_REMOVED_(seam_source_define(__VA_ARGS__), 0U)
#define seam_source_folder(...) SEAM_REMOVED_(seam_source_folder(__VA_ARGS__), (void)0)
#define seam_file_is_ambiguous(...) SEAM_REMOVED_(seam_file_is_ambiguous(__VA_ARGS__), false)
#define seam_instruction_define(...) SEAM_REMOVED_(seam_instruction_define(__VA_ARGS__), true)
#define seam_remember(...) SEAM_REMOVED_(seam_remember(__VA_ARGS__), (void)0)
#define seam_recall(...) SEAM_REMOVED_(seam_recall(__VA_ARGS__), 0U)
#define seam_watch(...) SEAM_REMOVED_(seam_watch(__VA_ARGS__), (void)0)
#define seam_read_functions(...) SEAM_REMOVED_(seam_read_functions(__VA_ARGS__), (void)0)
#define seam_fiber_create(...) SEAM_REMOVED_(seam_fiber_create(__VA_ARGS__), NULL)
#define seam_fiber_resume(...) SEAM_REMOVED_(seam_fiber_resume(__VA_ARGS__), (void)0)
#define seam_fiber_suspend(...) SEAM_REMOVED_(seam_fiber_suspend(__VA_ARGS__), (void)0)
#define seam_fiber_destroy(...) SEAM_REMOVED_(seam_fiber_destroy(__VA_ARGS__), (void)0)
#define seam_thread_name(...) SEAM_REMOVED_(seam_thread_name(__VA_ARGS__), (void)0)
#define seam_walk_register(...) SEAM_REMOVED_(seam_walk_register(__VA_ARGS__), 0U)
#define seam_walk_push(...) SEAM_REMOVED_(seam_walk_push(__VA_ARGS__), (void)0)
#define seam_walk_relocate(...) SEAM_REMOVED_(seam_walk_relocate(__VA_ARGS__), (void)0)
#define seam_runtime_register(...) SEAM_REMOVED_(seam_runtime_register(__VA_ARGS__), true)
#define seam_unwind_override(...) SEAM_REMOVED_(seam_unwind_override(__VA_ARGS__), (void)0)
#define seam_code_load(...) SEAM_REMOVED_(seam_code_load(__VA_ARGS__), true)
#define seam_code_move(...) SEAM_REMOVED_(seam_code_move(__VA_ARGS__), (void)0)
#define seam_code_unload(...) SEAM_REMOVED_(seam_code_unload(__VA_ARGS__), (void)0)
#define seam_measure(...) SEAM_REMOVED_(seam_measure(__VA_ARGS__), (void)0)
#define seam_now(...) SEAM_REMOVED_(seam_now(__VA_ARGS__), INT64_C(0))
#define seam_wants_allocations(...) SEAM_REMOVED_(seam_wants_allocations(__VA_ARGS__), false)
#define seam_allocated(...) SEAM_REMOVED_(seam_allocated(__VA_ARGS__), (void)0)
#define seam_freed(...) SEAM_REMOVED_(seam_freed(__VA_ARGS__), (void)0)
#define seam_moved(...) SEAM_REMOVED_(seam_moved(__VA_ARGS__), (void)0)
#define seam_allocator_enter(...) SEAM_REMOVED_(seam_allocator_enter(__VA_ARGS__), (void)0)
#define seam_allocator_leave(...) SEAM_REMOVED_(seam_allocator_leave(__VA_ARGS__), (void)0)
#define seam_teardown_begin(...) SEAM_REMOVED_(seam_teardown_begin(__VA_ARGS__), (void)0)
#define seam_teardown_end(...) SEAM_REMOVED_(seam_teardown_end(__VA_ARGS__), (void)0)
#define seam_teardown_mark(...) SEAM_REMOVED_(seam_teardown_mark(__VA_ARGS__), true)
#define seam_code_mark(...) SEAM_REMOVED_(seam_code_mark(__VA_ARGS__), (void)0)
#define seam_walk_here(...) SEAM_REMOVED_(seam_walk_here(__VA_ARGS__), (void)0)
#define seam_warn(...) SEAM_REMOVED_(seam_warn(__VA_ARGS__), (void)0)
#endif

#ifdef __cplusplus
}
#endif

#include <seam/adapter.h>

#endif
