/*
 * How a language runtime puts its own frames into Seam's sampled stacks.
 *
 * At each sample Seam unwinds the native stack and hands it to the runtime's walker, which adds
 * the script frames and says which native frame runs each of them. The runtime also marks its own
 * machine code, so that Seam can tell the interpreter from its helpers, collector and compiler.
 *
 * No function here allocates, locks or blocks, and each may be called from any thread and from a
 * walker. Seam copies what it is given, except where a comment says otherwise. A struct that starts
 * with `size` may grow: set `size` to its sizeof, and leave the fields that you don't use zero.
 */
#ifndef SEAM_RUNTIME_H
#define SEAM_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SEAM_API __attribute__((visibility("default")))

/* Where time goes. Profiles store these numbers, so they never change. */
typedef enum SeamLayer {
    SEAM_LAYER_SCRIPT = 0,   /* interpreting guest code */
    SEAM_LAYER_JIT = 1,      /* code generated or loaded at run time */
    SEAM_LAYER_RUNTIME = 2,  /* the VM's own C: builtins and helpers */
    SEAM_LAYER_GC = 3,       /* the collector */
    SEAM_LAYER_COMPILER = 4, /* compiling guest code */
    SEAM_LAYER_NATIVE = 5,   /* all other user-space code */
    SEAM_LAYER_KERNEL = 6,   /* system calls and faults */
    SEAM_LAYER_WAIT = 7      /* blocked */
} SeamLayer;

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

#define SEAM_NO_OFFSET UINT32_MAX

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

#ifdef __cplusplus
}
#endif

#endif
