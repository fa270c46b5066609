/*
 * How a language runtime puts its own frames into Seam's profiles. It defines each function once,
 * and then has two ways, which it may combine:
 *
 *   - It calls seam_enter and seam_leave. That gives exact counts, and frames in sampled stacks.
 *   - It registers a walker, which reads the VM's own frames at each sample and costs nothing
 * between.
 *
 * The rules at the top of seam.h hold here too, except that a walker, which runs in a signal
 * handler, may call everything outside "Calls" and "Fibers".
 */
#ifndef SEAM_RUNTIME_H
#define SEAM_RUNTIME_H

#include <seam/seam.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Functions ---- */

/* Handles hold in every thread and in forked children. Zero is none. */
typedef uint32_t SeamFunction;
typedef uint32_t SeamSource;

/* For a script whose `file` is only a title, and whose text is not at hand. */
#define SEAM_NO_SOURCE UINT32_MAX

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
} SeamFunctionInfo;

/* Equal definitions are one function in the profile. Returns zero if there is no room just now. */
SEAM_API SeamFunction seam_function_define(const SeamFunctionInfo *info);

/* Stores the text of a script that is no file. Returns zero past 1 MiB, or if there is no room. */
SEAM_API SeamSource seam_source_define(const char *text, size_t length);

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

/* Says where a call has got to. It runs in a signal handler, on the thread that it asks about. */
typedef SeamPosition SeamLocator(const void *activation);

/*
 * Gives the frame of `token` lines and bytecode offsets. `activation` must last until it is left.
 */
SEAM_API void seam_watch(SeamToken token, SeamLocator *locate, const void *activation);

/* seam_read for many functions at once, at the cost of one. Set `size` in each of `figures`. */
SEAM_API void seam_read_functions(const SeamFunction *functions, SeamFigures *figures,
                                  size_t count);

/* ---- Fibers ---- */

/*
 * A coroutine's frames. While it runs they lie under its resumer's, on any thread; while it is
 * suspended nothing is charged to them. To switch between equals, suspend one and resume the other.
 */
typedef struct SeamFiber SeamFiber;

/* These call malloc. If that fails the fiber is NULL, which the others accept and ignore. */
SEAM_API SeamFiber *seam_fiber_create(void);
SEAM_API void seam_fiber_resume(SeamFiber *fiber);

/* Also suspends the fibers that it has resumed, if they are still running. */
SEAM_API void seam_fiber_suspend(SeamFiber *fiber);
SEAM_API void seam_fiber_destroy(SeamFiber *fiber);

/* ---- Walking ---- */

/* The profiled program's memory. `read` returns false where a plain load would crash. */
typedef struct SeamMemory SeamMemory;
struct SeamMemory {
    bool (*read)(const SeamMemory *memory, uintptr_t address, void *to, size_t size);
};

typedef struct SeamNativeFrame {
    uintptr_t pc; /* inside the running instruction, which in a caller is the call */
    uintptr_t sp;
    uintptr_t function; /* where its function starts, or zero if that is unknown */
    uint64_t reserved[2];
} SeamNativeFrame;

/* One sample in progress. Seam owns it, and it lasts until the walker returns. */
typedef struct SeamWalk {
    size_t size;
    const SeamMemory *memory;
    const SeamNativeFrame *native; /* innermost first */
    size_t native_count;
} SeamWalk;

/* How many registers a call preserves. On x86-64 they are rbx, rbp and r12 to r15. */
#if defined(__x86_64__)
#define SEAM_KEPT_REGISTERS 6
#else
#error "Seam does not support this processor"
#endif

/* One of those as a native frame sees it, or zero. An interpreter's pc is usually in one. */
SEAM_API uintptr_t seam_walk_register(const SeamWalk *walk, size_t frame, unsigned kept);

/*
 * Adds a script frame outside those added so far. `host` is the index of the native frame that
 * runs it: the script frame goes between that frame and its callee. A zero `function` shows as a
 * frame that could not be read. `line` may be zero, and the bytecode `offset` SEAM_NO_OFFSET.
 */
SEAM_API void seam_walk_push(SeamWalk *walk, size_t host, SeamFunction function, uint32_t line,
                             uint32_t offset);

/*
 * A walker runs in a signal handler, on the sampled thread, at any instruction of the VM. It must
 * be async-signal-safe, use at most 8 kB of stack, and read the VM through `walk->memory` alone.
 */
typedef void SeamWalker(SeamWalk *walk, void *context);

typedef struct SeamRuntimeInfo {
    size_t size;
    SeamWalker *walk;
    void *context; /* kept, not copied */
} SeamRuntimeInfo;

/* Calls the walker at each sample from now on. Returns false if eight are registered already. */
SEAM_API bool seam_runtime_register(const SeamRuntimeInfo *info);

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

/* ---- Adapters: support for a runtime that was built without Seam ---- */

/* A loaded program or shared library. Seam owns it, and it lasts for the call that gets it. */
typedef struct SeamModule {
    size_t size;
    const char *path;
    uintptr_t start;
    uintptr_t end;
} SeamModule;

/* The address of a symbol that the module itself exports, or NULL. */
SEAM_API void *seam_module_symbol(const SeamModule *module, const char *name);

/*
 * Sends the module's calls to a function that it imports to `replacement`, having first stored
 * where they went in `original`. The module must have called the function once, so that it is
 * bound. Returns false if there is no such import, or it cannot be changed.
 */
SEAM_API bool seam_module_redirect(const SeamModule *module, const char *name, void *replacement,
                                   void **original);

/* Whether `seam record --calls` asks for exact counts, which an adapter pays for only then. */
SEAM_API bool seam_wants_calls(void);

/* One function definition in a script's text. The strings last for the call that gets them. */
typedef void SeamDefinitionSink(void *context, const SeamFunctionInfo *definition);

/* The half of an adapter that runs in the `seam` command, where it may allocate and do I/O. */
typedef struct SeamLanguage {
    size_t size;
    const char *name;  /* as in SeamFunctionInfo.language */
    const char *title; /* for people: "Lua 5.4" */
    /* Reports every function in `text`, with its name if it has one, its lines and parameters. */
    void (*scan)(const char *text, size_t length, SeamDefinitionSink *sink, void *context);
    /* For `seam doctor`: commands to try, NULL-terminated, and arguments that run some script. */
    const char *const *commands;
    const char *const *trial;
    const char *advice;      /* how to get the runtime */
    const char *interpreter; /* a function whose samples show that the runtime went unrecognized */
} SeamLanguage;

#ifdef SEAM_DISABLE
#define seam_function_define(...) SEAM_REMOVED_(seam_function_define(__VA_ARGS__), 0U)
#define seam_source_define(...) SEAM_REMOVED_(seam_source_define(__VA_ARGS__), 0U)
#define seam_remember(...) SEAM_REMOVED_(seam_remember(__VA_ARGS__), (void)0)
#define seam_recall(...) SEAM_REMOVED_(seam_recall(__VA_ARGS__), 0U)
#define seam_watch(...) SEAM_REMOVED_(seam_watch(__VA_ARGS__), (void)0)
#define seam_read_functions(...) SEAM_REMOVED_(seam_read_functions(__VA_ARGS__), (void)0)
#define seam_fiber_create(...) SEAM_REMOVED_(seam_fiber_create(__VA_ARGS__), NULL)
#define seam_fiber_resume(...) SEAM_REMOVED_(seam_fiber_resume(__VA_ARGS__), (void)0)
#define seam_fiber_suspend(...) SEAM_REMOVED_(seam_fiber_suspend(__VA_ARGS__), (void)0)
#define seam_fiber_destroy(...) SEAM_REMOVED_(seam_fiber_destroy(__VA_ARGS__), (void)0)
#define seam_walk_register(...) SEAM_REMOVED_(seam_walk_register(__VA_ARGS__), 0U)
#define seam_walk_push(...) SEAM_REMOVED_(seam_walk_push(__VA_ARGS__), (void)0)
#define seam_runtime_register(...) SEAM_REMOVED_(seam_runtime_register(__VA_ARGS__), true)
#define seam_code_mark(...) SEAM_REMOVED_(seam_code_mark(__VA_ARGS__), (void)0)
#define seam_walk_here(...) SEAM_REMOVED_(seam_walk_here(__VA_ARGS__), (void)0)
#define seam_warn(...) SEAM_REMOVED_(seam_warn(__VA_ARGS__), (void)0)
#define seam_module_symbol(...) SEAM_REMOVED_(seam_module_symbol(__VA_ARGS__), NULL)
#define seam_module_redirect(...) SEAM_REMOVED_(seam_module_redirect(__VA_ARGS__), false)
#define seam_wants_calls(...) SEAM_REMOVED_(seam_wants_calls(__VA_ARGS__), false)
#endif

#ifdef __cplusplus
}
#endif

#endif
