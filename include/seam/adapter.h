/*
 * An adapter gives Seam the script frames of a runtime that was built without Seam. It is a folder
 * of Seam's source that defines one SeamAdapter. docs/internals/adding-a-runtime.md is the guide.
 *
 * The same adapter runs in two places:
 *
 *   - In the profiled program, under `seam record`.
 *   - From outside, in the `seam` command. There it reads a process that has no recorder, as with
 *     --pid, and the blocked threads of a process that has one.
 *
 * From outside, an adapter may call what runtime.h lists under "Functions", "Threads", "Walking",
 * "Generated code" and "Measures", seam_code_mark and seam_warn, and what is under "Modules and
 * names" here. A text or code that it passes by address is then read from the profiled process.
 */
#ifndef SEAM_ADAPTER_H
#define SEAM_ADAPTER_H

#include <seam/runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Modules and names ---- */

/* A loaded program or shared library. Seam owns it, and it lasts for the call that gets it. */
typedef struct SeamModule {
    size_t size;
    const char *path;
    uintptr_t start;
    uintptr_t end;
    const SeamMemory *memory; /* from outside, its process's; in the program, NULL */
} SeamModule;

/*
 * The address of a symbol that the module itself exports, or NULL. From outside, it finds any
 * global or C++ symbol in the module's file, and a name that starts with a dot finds a section.
 */
SEAM_API void *seam_module_symbol(const SeamModule *module, const char *name);

/* What one of a VM's native functions is for. */
typedef struct SeamRole {
    SeamLayer layer; /* as for seam_code_mark */
    bool is_builtin; /* it stays in stacks, where the VM's other functions fold away */
    char name[64];   /* if it is set, shown in place of the symbol: "JSON.stringify" */
} SeamRole;

/* A name for a native function, from a VM that is stripped but knows its functions' names. */
typedef struct SeamSymbol {
    size_t size;
    uintptr_t start;  /* as in SeamNativeFrame.function */
    const char *name; /* these three are as in SeamFunctionInfo */
    const char *prefix;
    const char *separator;
    SeamRole role;
} SeamSymbol;

/*
 * The name also holds for earlier samples, and its layer overrides seam_code_mark. Returns false if
 * there is no room.
 */
SEAM_API bool seam_symbol_define(const SeamSymbol *symbol);

/*
 * Zeroed memory for an adapter's large tables, or NULL. A page costs nothing until it is touched.
 * The memory lasts as long as the profiled process. A walker may call this.
 */
SEAM_API void *seam_reserve(size_t size);

/*
 * From outside, Seam shows a call only once it has been confirmed, which for a brief call can take
 * many reads. A walker may confirm one that the VM's own state proves. In the program this does
 * nothing.
 */
SEAM_API void seam_call_confirm(SeamFunction caller, SeamFunction callee);

/* The size of a file, by its path in the profiled process, or -1. A walker may call this. */
SEAM_API int64_t seam_file_size(const char *path);

/*
 * Makes a native frame the walk's outermost, and the stack whole. It is for a coroutine that runs
 * on a part of another's stack, where the frames further out are not its callers.
 */
SEAM_API void seam_walk_end(SeamWalk *walk, size_t frame);

/*
 * For a thread that a VM runs on the kernel's by turns, push one more frame outside all of its own.
 * Give that function this `file`, and the thread's name. The profile then lists it as a thread.
 */
#define SEAM_VIRTUAL_THREAD "(virtual thread)"

/* As seam_source_define, for `count` units of Latin-1 if `width` is 1, or of UTF-16 if it is 2. */
SEAM_API SeamSource seam_source_define_units(const void *text, size_t count, size_t width);

/*
 * For a script that names a source map, give this in place of each line: how many UTF-16 units of
 * its text come before that place. Seam then shows the original file, line and name.
 */
#define SEAM_TEXT_POSITION(units) ((uint32_t)(units) | UINT32_C(1) << 31)

/* ---- For hooks, in the program alone ---- */

/*
 * Fills in `module`, whose `size` the caller sets, with the one that has `address`. The program's
 * own path is empty. Returns false if no module has that address.
 */
SEAM_API bool seam_module_find(const void *address, SeamModule *module);

/*
 * Makes the module call `replacement` in place of a function that it imports. `original` first gets
 * the function's address, which is right only if the module has already called the function once.
 * Returns false if there is no such import, or it cannot be changed.
 */
SEAM_API bool seam_module_redirect(const SeamModule *module, const char *name, void *replacement,
                                   void **original);

/* Whether `seam record --calls` asks for exact counts, which an adapter pays for only then. */
SEAM_API bool seam_wants_calls(void);

/*
 * For a VM that samples its own allocations, a mean of `interval` bytes apart. Call it on the
 * thread that allocated, and give `block` to seam_freed later. It returns the interval that Seam
 * would like.
 */
SEAM_API size_t seam_allocation_sampled(const void *block, size_t size, size_t interval);

/* For such a VM, if it asks how many bytes come before its next sample: a random number of them. */
SEAM_API size_t seam_allocation_distance(size_t interval);

/* ---- Descriptors ---- */

/* Gets one function definition of a script's text. The strings last for the call. */
typedef void SeamDefinitionSink(void *context, const SeamFunctionInfo *definition);

/* What the `seam` command knows of a language. These functions may allocate and do I/O. */
typedef struct SeamLanguage {
    size_t size;
    const char *name;  /* as in SeamFunctionInfo.language */
    const char *title; /* for people: "Lua 5.4" */
    /* Reports every function in `text`, with its name if it has one, its lines and parameters. */
    void (*scan)(const char *text, size_t length, SeamDefinitionSink *sink, void *context);
    /* For `seam doctor`: commands to try, NULL-terminated, and arguments that run some script. */
    const char *const *commands;
    const char *const *trial;
    const char *advice; /* how to get the runtime */
    /* The interpreter's C function. Samples in it with no script frame cause a warning. */
    const char *interpreter;
    /*
     * Sets the role of a native function of the runtime's module, by its demangled name. `role`
     * comes with the layer that seam_code_mark gave. This, `scan` and `interpreter` may be NULL.
     */
    void (*classify)(const char *function, SeamRole *role);
    /*
     * The names of the programs that will declare SEAM_RUNS_COMMANDS, NULL-terminated. Seam needs
     * them before it starts one, to choose the wall clock.
     */
    const char *const *shells;
    /*
     * The name for a thread that seam_thread_name has not named, and that started in this function
     * of the runtime's module; or NULL. It may be NULL itself, and is used only with `classify`.
     */
    const char *(*name_helper_thread)(const char *routine);
    /*
     * For a VM that knows a function's name and line, but not its class or module: writes those to
     * `prefix`, which starts empty. `text` is the script, with a null after it. This may be NULL.
     */
    void (*find_prefix)(const char *text, const SeamFunctionInfo *function, char *prefix,
                        size_t size);
} SeamLanguage;

/* Whose a package is. */
typedef enum SeamPackageKind {
    SEAM_PACKAGE_INSTALLED = 0,
    SEAM_PACKAGE_STANDARD = 1, /* it comes with the language */
    SEAM_PACKAGE_PROJECT = 2,
    SEAM_PACKAGE_IF_SOURCE = 3 /* the project's if Seam has found its source, and else installed */
} SeamPackageKind;

typedef struct SeamPackage {
    SeamPackageKind kind;
    char name[128];
} SeamPackage;

/* What a profile knows of a function. What it does not know is empty. */
typedef struct SeamCodeName {
    const char *function; /* with its prefix */
    const char *file;
    const char *module; /* the path of a native function's program or library */
} SeamCodeName;

/* A folder in which each file or folder is a package, named after it. */
typedef struct SeamPackageFolder {
    const char *pattern; /* a glob for the last parts of its path: "lib/mua-[0-9]*" */
    SeamPackageKind kind;
} SeamPackageFolder;

/* Flags of SeamPlumbing. */
enum {
    SEAM_PLUMBING_FOLDS = 1, /* the frame is hidden, as the VM's own are; so are its builtins */
    SEAM_PLUMBING_LOADS = 2  /* all time under it is spent on loading modules */
};

/* Functions that a runtime puts between the program's own. NULL matches any file or name. */
typedef struct SeamPlumbing {
    const char *file; /* these two are globs */
    const char *name; /* with its prefix */
    unsigned flags;
} SeamPlumbing;

/* A runtime whose scripts no adapter reads. It has one of the last two fields. */
typedef struct SeamUnreadRuntime {
    const char *name;
    const char *const *modules; /* globs for the names of its programs and libraries */
    const char *map_switch;     /* the setting that makes it write a perf map or a jitdump */
    const char *profiler;       /* one that does see its functions */
} SeamUnreadRuntime;

/*
 * How a language lays out and loads its code. Seam applies these to names and paths alone, so they
 * also hold for profiles from other machines and tools. Any field may be zero. A zeroed row ends
 * each list.
 */
typedef struct SeamConventions {
    size_t size;
    const SeamPackageFolder *package_folders;
    /* For code whose path does not tell its package. It returns false for other languages' code. */
    bool (*find_package)(const SeamCodeName *code, SeamPackage *package);
    const SeamPlumbing *plumbing;
    /*
     * Globs for the programs and libraries that hold only the runtime. Their frames are hidden
     * where they lead to a thread's first script frame.
     */
    const char *const *launchers;
    /* The name of a script's top level, in brackets. Seam adds the module's name inside them. */
    const char *top_level;
    /* Files that make their folder a package. The first, such as "init.mua", has its name too. */
    const char *const *index_files;
    char module_separator; /* what joins the folders in a module's name */
    const SeamUnreadRuntime *unread_runtimes;
    /*
     * For a language whose packages share folders. It gets the part of a path that is inside one of
     * `package_folders`, and returns false if the first folder there names the package after all.
     */
    bool (*name_package)(const char *path, char *name, size_t size);
} SeamConventions;

/* Something that runs on a thread by turns with others, and is suspended in between. */
typedef struct SeamTask {
    size_t size;
    uintptr_t id;   /* differs from that of every other task that is alive */
    uint64_t state; /* changes when it wakes, and differs from that of earlier tasks of its id */
    int thread;     /* what gettid returns in the thread that runs it */
    /* Seam then finds its frames on the thread. Push only its outermost, or none if it has all. */
    bool is_running;
} SeamTask;

/*
 * For each task, push its frames to `walk` with a host of zero, call `awaits` with the id of each
 * task that it is waiting for, and then call `add`.
 */
typedef struct SeamTaskList SeamTaskList;
struct SeamTaskList {
    size_t size;
    SeamWalk *walk;
    void (*awaits)(SeamTaskList *list, uintptr_t id);
    void (*add)(SeamTaskList *list, const SeamTask *task);
};

/*
 * An adapter keeps all that it knows of a process in a context, which starts as zeros. Seam makes
 * one for each process, and gives it to each of these functions.
 */
typedef struct SeamAdapter {
    size_t size;
    const char *name; /* of at most 15 bytes */
    size_t context_size;
    /*
     * How many bytes at the context's end are never copied, so that they can point to memory from
     * seam_reserve. To walk a blocked thread, the command copies the rest from the program.
     */
    size_t uncopied_size;
    /*
     * Sees each module of the process. If the module holds the runtime, it fills in the context,
     * and names the runtime with seam_runtime_register. Once it has returned true, Seam calls
     * `walk` and `unwind` at each sample.
     *
     * In the program it sees the program first, then each module before its constructors run, but
     * not libc or its loader. From outside it sees a module when a stack first has a frame there,
     * and again after a fork.
     */
    bool (*recognize)(const SeamModule *module, void *context);
    /*
     * Either may be NULL. With `walk->is_late`, the walker gets the native frames that have not
     * returned yet, and reads the VM as it is now, with nothing stopped. SEAM_FRAMES_ON_STACK
     * changes the first of these.
     */
    SeamWalker *walk;
    SeamUnwinder *unwind;
    /*
     * For work that can wait, such as looking up a thread's name for seam_thread_name. It runs as a
     * walker does, but only now and then, and its walk has no frames. It may be NULL.
     */
    SeamWalker *name_thread;

    /* In the program alone. `hook` sees each module after `recognize`, and may call the runtime. */
    void (*hook)(const SeamModule *module, void *context);
    /* Whether this program cannot run with the recorder. It is then sampled from outside. */
    bool (*refuses_recorder)(void);

    /* In the command alone. Any of the last six fields may be NULL. */
    const char *refusing_section; /* an ELF section that each program that refuses has */
    const SeamLanguage *language;
    const SeamConventions *conventions;
    /* With the wall clock, lists a process's tasks from outside, while the process runs on. */
    void (*list_tasks)(SeamTaskList *list, void *context);
} SeamAdapter;

/* SeamAdapter has replaced this. It stays so that older source compiles; Seam does not use it. */
typedef struct SeamObserver {
    size_t size;
    void (*attach)(const SeamModule *module, void *context);
    size_t context_size;
    const char *section;
} SeamObserver;

#ifdef SEAM_DISABLE
#define seam_module_symbol(...) SEAM_REMOVED_(seam_module_symbol(__VA_ARGS__), NULL)
#define seam_symbol_define(...) SEAM_REMOVED_(seam_symbol_define(__VA_ARGS__), true)
#define seam_source_define_units(...) SEAM_REMOVED_(seam_source_define_units(__VA_ARGS__), 0U)
#define seam_allocation_sampled(...) SEAM_REMOVED_(seam_allocation_sampled(__VA_ARGS__), (size_t)0)
#define seam_allocation_distance(...) SEAM_REMOVED_(seam_allocation_distance(__VA_ARGS__), SIZE_MAX)
#define seam_walk_end(...) SEAM_REMOVED_(seam_walk_end(__VA_ARGS__), (void)0)
#define seam_file_size(...) SEAM_REMOVED_(seam_file_size(__VA_ARGS__), INT64_C(-1))
#define seam_reserve(...) SEAM_REMOVED_(seam_reserve(__VA_ARGS__), NULL)
#define seam_call_confirm(...) SEAM_REMOVED_(seam_call_confirm(__VA_ARGS__), (void)0)
#define seam_module_find(...) SEAM_REMOVED_(seam_module_find(__VA_ARGS__), false)
#define seam_module_redirect(...) SEAM_REMOVED_(seam_module_redirect(__VA_ARGS__), false)
#define seam_wants_calls(...) SEAM_REMOVED_(seam_wants_calls(__VA_ARGS__), false)
#endif

#ifdef __cplusplus
}
#endif

#endif
