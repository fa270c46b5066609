/*
 * Exact counts, times and volumes for the named parts of a program, at a few nanoseconds each.
 *
 *     static void parse_header(Input *input) {
 *         SEAM_SCOPE("http/header");
 *         seam_volume(input->length);
 *     }
 *
 * Profiling is off until the program calls seam_start, runs under `seam record`, or is started with
 * SEAM_PROFILE=FILE in its environment. These rules hold for the whole header:
 *
 *   - Any thread may call any function, but a signal handler must not.
 *   - Seam copies each name that it is given, so the caller may free the string afterwards.
 *   - A struct whose first field is `size` may gain fields in later releases. Set `size` to the
 *     struct's sizeof, and leave the fields that you do not use at zero.
 *   - With -DSEAM_DISABLE, every call is compiled out, and the program need not link the library.
 */
#ifndef SEAM_SEAM_H
#define SEAM_SEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SEAM_API __attribute__((visibility("default")))

/* Lets a frequent call skip the PLT, if the compiler supports that. */
#if __has_attribute(noplt)
#define SEAM_PROBE_ __attribute__((noplt))
#else
#define SEAM_PROBE_
#endif

/* The kind of code that a sample is in. Profiles store these numbers, so they never change. */
typedef enum SeamLayer {
    SEAM_LAYER_SCRIPT = 0,   /* the interpreter, running a script */
    SEAM_LAYER_JIT = 1,      /* code generated or loaded at run time */
    SEAM_LAYER_RUNTIME = 2,  /* the VM's own C: builtins and helpers */
    SEAM_LAYER_GC = 3,       /* the garbage collector */
    SEAM_LAYER_COMPILER = 4, /* compiling a script */
    SEAM_LAYER_NATIVE = 5,   /* all other user-space code */
    SEAM_LAYER_KERNEL = 6,   /* system calls and page faults */
    SEAM_LAYER_WAIT = 7      /* blocked; only on the wall clock */
} SeamLayer;

/* ---- Scopes ---- */

/*
 * Counts and times the code from here to the end of the enclosing block. `name` must be a string
 * literal. All scopes with the same name are added up as one.
 */
#define SEAM_SCOPE(name) SEAM_BLOCK_(name, SEAM_TIMED, SEAM_LAYER_NATIVE, block_, __COUNTER__)

/* Like SEAM_SCOPE, but cheaper: it only counts, and its time is estimated from samples. */
#define SEAM_COUNTED(name) SEAM_BLOCK_(name, 0, SEAM_LAYER_NATIVE, counted_, __COUNTER__)

/*
 * Like SEAM_SCOPE, but it also records its longest single run, and puts every sample that is taken
 * inside it in `layer`. Use it for work such as a garbage collection.
 */
#define SEAM_PHASE(name, layer) \
    SEAM_BLOCK_(name, SEAM_TIMED | SEAM_IS_PHASE_, layer, block_, __COUNTER__)

/*
 * Identifies an open scope, for seam_leave. It is valid only in the thread or fiber that entered
 * the scope. It is zero if profiling was off, and seam_leave then does nothing.
 */
typedef uint32_t SeamToken;

/* A flag for entering a scope: time it with the clock, as well as counting it. */
#define SEAM_TIMED 1U

/*
 * Enters a scope whose name is known only at run time, and returns the token to pass to seam_leave.
 * `flags` is SEAM_TIMED, or zero for a scope that is only counted.
 */
#define seam_enter_named(name, flags) \
    SEAM_IF_ON_(seam_enter_named_(name, flags, __FILE__, __LINE__, SEAM_HERE_))

/* Leaves the token's scope, and any scopes inside it that are still open. */
SEAM_API void seam_leave(SeamToken token) SEAM_PROBE_;

/*
 * Returns the token that the next scope to be entered will get. Call it before setjmp, and pass the
 * token to seam_leave after a longjmp, to end the scopes that the jump skipped.
 */
SEAM_API SeamToken seam_mark(void);

/*
 * Adds to the volume of the innermost open scope. A volume is any amount that you choose, such as
 * bytes parsed, rows read or cells allocated.
 */
SEAM_API void seam_volume(int64_t amount);

/*
 * Another way to report volume. Give a stream's position before and after the work, and Seam adds
 * the difference to the innermost open scope. If the scope is recursive, only its outermost call
 * adds anything, so no part of the stream counts twice.
 */
SEAM_API void seam_volume_from(int64_t position);
SEAM_API void seam_volume_to(int64_t position);

/* ---- Measures: named numbers that belong to no scope ---- */

/* Adds `amount` to a running total, such as the bytes sent. */
SEAM_API void seam_count(const char *name, int64_t amount);

/* Counts one occurrence of something, such as a cache miss. */
SEAM_API void seam_event(const char *name);

/* Records the current value of a level that rises and falls, such as a queue's length. */
SEAM_API void seam_gauge(const char *name, int64_t value);

/* Records a setting or size. Only the last value is kept. It also works after seam_stop. */
SEAM_API void seam_fact(const char *name, int64_t value);

/* ---- Control ---- */

typedef struct SeamOptions {
    size_t size;
    uint32_t rate;            /* samples per second, up to 10000; zero means 1000 */
    bool without_sampling;    /* record only scopes and measures, and use no timer or signal */
    bool report_at_exit;      /* print a report on standard error at exit */
    const char *save_at_exit; /* the path of a file to save at exit, or NULL */
} SeamOptions;

/*
 * Starts profiling, or resumes it after seam_stop. `options` may be NULL, for the defaults. The
 * first call that starts sampling fixes the rate, and under `seam record` the rate is that of the
 * recording. Returns false if there is not enough memory.
 */
SEAM_API bool seam_start(const SeamOptions *options);

/* Pauses profiling. Open scopes stay open, but gain no time until the next seam_start. */
SEAM_API void seam_stop(void);

/* Discards all figures so far, except facts. Open scopes are timed from this moment. */
SEAM_API void seam_clear(void);

/*
 * Calls seam_start here, and seam_stop at the end of the enclosing block. It does neither if
 * seam_is_on() is true already.
 */
#define SEAM_PROFILE_BLOCK(options) SEAM_PROFILE_BLOCK_(options, __COUNTER__)

/*
 * True between seam_start and seam_stop. SEAM_PROFILE calls seam_start, but `seam record` does not,
 * although it records scopes from the start.
 */
SEAM_API bool seam_is_on(void);

/* ---- Results ---- */

/*
 * The figures for one scope, function or measure, summed over all threads and call paths. Times are
 * in nanoseconds, and count recursive calls once. They are elapsed time if `is_timed` is true, and
 * otherwise sampled CPU time.
 */
typedef struct SeamFigures {
    size_t size;
    int64_t count;     /* the number of calls, or of updates to a measure */
    int64_t inclusive; /* total time, including the scopes inside it */
    int64_t exclusive; /* self time, without those scopes */
    int64_t volume;    /* a scope's volume, or the sum of a measure's values */
    int64_t largest;   /* a phase's longest run, or a measure's largest value */
    int64_t last;      /* a measure's latest value */
    bool is_timed;
} SeamFigures;

/*
 * Fills in the figures for the scope, measure or function called `name`. Set `figures->size` first.
 * A function's name may include its prefix, as in "Account.deposit". Returns false if nothing with
 * that name has been recorded.
 */
SEAM_API bool seam_read(const char *name, SeamFigures *figures);

typedef enum SeamSort {
    SEAM_BY_INCLUSIVE,
    SEAM_BY_EXCLUSIVE,
    SEAM_BY_COUNT,
    SEAM_BY_VOLUME,
    SEAM_BY_NAME
} SeamSort;

typedef struct SeamReportOptions {
    size_t size;
    size_t top; /* the most rows to print; zero prints all */
    SeamSort sort;
} SeamReportOptions;

/* Prints a table of scopes and measures, or "no profiling data". `options` may be NULL. */
SEAM_API void seam_report(FILE *stream, const SeamReportOptions *options);

/* Prints only the warnings that seam_report ends with, for a program that prints its own table. */
SEAM_API void seam_report_warnings(FILE *stream);

/*
 * Saves the profile so far to a file that every `seam` command can open. Profiling continues.
 * Returns false, and sets errno, if the file cannot be written.
 */
SEAM_API bool seam_save(const char *path);

/* ---- The implementation of the macros. Do not use names that end in _. ---- */

enum { SEAM_IS_BLOCK_ = 1 << 4, SEAM_IS_PHASE_ = 1 << 7 };

typedef struct SeamSite_ {
    const char *name;
    const char *file;
    uint32_t line;
    uint16_t flags;
    uint16_t layer;
} SeamSite_;

/*
 * The calling function's frame address and return address. Seam uses them to put a scope in the
 * right place among the C frames of a sampled stack.
 */
#if defined(__aarch64__) && defined(__clang__)
/*
 * Here Clang gives only the address of the 16-byte frame record. The record's end is at or below
 * the top of the frame, so that stands in for it.
 */
#define SEAM_HERE_ (char *)__builtin_frame_address(0) + 16, __builtin_return_address(0)
#else
#define SEAM_HERE_ __builtin_dwarf_cfa(), __builtin_return_address(0)
#endif
#define SEAM_IS_ON_ __builtin_expect(__atomic_load_n(&seam_on_, __ATOMIC_RELAXED), 0)
#define SEAM_IF_ON_(call) (SEAM_IS_ON_ ? (call) : (SeamToken)0)
#define SEAM_JOIN_(left, right) left##right

/*
 * The anchor is a local variable. By its address, Seam tells a nested block from one that is
 * entered again after a longjmp.
 */
#define SEAM_BLOCK_(name, flags, layer, kind, id)                                                 \
    static const SeamSite_ SEAM_JOIN_(seam_site_, id) = {"" name, __FILE__, __LINE__, flags,      \
                                                         layer};                                  \
    char SEAM_JOIN_(seam_anchor_, id);                                                            \
    __attribute__((cleanup(seam_end_##kind), unused)) const SeamToken SEAM_JOIN_(seam_token_,     \
                                                                                 id) =            \
        SEAM_IF_ON_(seam_begin_##kind(&SEAM_JOIN_(seam_site_, id), &SEAM_JOIN_(seam_anchor_, id), \
                                      SEAM_HERE_))

#define SEAM_PROFILE_BLOCK_(options, id)                                                           \
    __attribute__((cleanup(seam_end_profile_), unused)) const bool SEAM_JOIN_(seam_started_, id) = \
        !seam_is_on() && seam_start(options)

extern SEAM_API int seam_on_;

/* The token of the innermost open scope. To leave a scope that is not timed, just lower it. */
extern SEAM_API __thread SeamToken seam_depth_ __attribute__((tls_model("initial-exec")));

/*
 * The parts of the library's stack of open scopes that SEAM_COUNTED needs, to enter a scope inline.
 * If a later library has another layout, it leaves `room` at zero. Programs that were built with
 * this header then call the library instead, and keep working.
 */
typedef struct __attribute__((may_alias)) SeamFrame_ {
    int64_t *count;
    const int64_t *outer_count;
    const void *site;
    uint64_t flags;
    void *frame;
    void *return_address;
    void *anchor;
    uint64_t rest[2];
} SeamFrame_;

typedef struct SeamStack_ {
    SeamFrame_ *frames;
    SeamToken room;
    const bool *is_on;
} SeamStack_;

extern SEAM_API __thread SeamStack_ seam_stack_ __attribute__((tls_model("initial-exec")));

SEAM_API SeamToken seam_enter_site_(const SeamSite_ *site, void *anchor, void *frame,
                                    void *return_address) SEAM_PROBE_;
SEAM_API SeamToken seam_enter_named_(const char *name, unsigned flags, const char *file,
                                     uint32_t line, void *frame, void *return_address);

#ifndef SEAM_DISABLE
/*
 * These functions are not static, because a program's own C inline function could not call a static
 * one. They are always inlined, so no separate copy of them is compiled.
 */
#define SEAM_INLINE_ \
    extern inline __attribute__((always_inline, gnu_inline, no_instrument_function))
#define seam_begin_block_ seam_enter_site_

/*
 * The fast path. If the last scope at this depth had the same site and the same caller, its frame
 * is still just above the top of the stack, and can be reused without calling the library.
 */
SEAM_INLINE_ SeamToken seam_begin_counted_(const SeamSite_ *site, void *anchor, void *frame,
                                           void *return_address) {
    const SeamToken depth = seam_depth_;
    if (__builtin_expect(depth < seam_stack_.room, 1)) {
        SeamFrame_ *top = seam_stack_.frames + depth;
        if (__builtin_expect(top[1].site == site && top[1].outer_count == top->count &&
                                 (uintptr_t)top->frame > (uintptr_t)frame && *seam_stack_.is_on,
                             1)) {
            top[1].flags = SEAM_IS_BLOCK_;
            top[1].frame = frame;
            top[1].return_address = return_address;
            top[1].anchor = anchor;
            ++*top[1].count;
            __atomic_signal_fence(__ATOMIC_SEQ_CST);
            return seam_depth_ = depth + 1;
        }
    }
    return seam_enter_site_(site, anchor, frame, return_address);
}

SEAM_INLINE_ void seam_end_block_(const SeamToken *token) {
    if (__builtin_expect(*token != 0, 0)) {
        seam_leave(*token);
    }
}

SEAM_INLINE_ void seam_end_counted_(const SeamToken *token) {
    if (*token != 0) {
        if (__builtin_expect(*token == seam_depth_, 1)) {
            __atomic_signal_fence(__ATOMIC_SEQ_CST);
            seam_depth_ = *token - 1;
        } else {
            seam_leave(*token);
        }
    }
}

SEAM_INLINE_ void seam_end_profile_(const bool *has_started) {
    if (*has_started) {
        seam_stop();
    }
}
#else
#undef SEAM_IF_ON_
#undef SEAM_BLOCK_
#undef SEAM_PROFILE_BLOCK_
/* A call is still type-checked, but is neither made nor linked. */
#define SEAM_REMOVED_(call, result) __extension__({ 0 ? (call) : (result); })
#define SEAM_IF_ON_(call) SEAM_REMOVED_(call, 0U)
#define SEAM_BLOCK_(name, flags, layer, kind, id) (void)sizeof("" name)
#define SEAM_PROFILE_BLOCK_(options, id) seam_start(options)
#define seam_leave(...) SEAM_REMOVED_(seam_leave(__VA_ARGS__), (void)0)
#define seam_mark(...) SEAM_REMOVED_(seam_mark(__VA_ARGS__), 0U)
#define seam_volume(...) SEAM_REMOVED_(seam_volume(__VA_ARGS__), (void)0)
#define seam_volume_from(...) SEAM_REMOVED_(seam_volume_from(__VA_ARGS__), (void)0)
#define seam_volume_to(...) SEAM_REMOVED_(seam_volume_to(__VA_ARGS__), (void)0)
#define seam_count(...) SEAM_REMOVED_(seam_count(__VA_ARGS__), (void)0)
#define seam_event(...) SEAM_REMOVED_(seam_event(__VA_ARGS__), (void)0)
#define seam_gauge(...) SEAM_REMOVED_(seam_gauge(__VA_ARGS__), (void)0)
#define seam_fact(...) SEAM_REMOVED_(seam_fact(__VA_ARGS__), (void)0)
#define seam_start(...) SEAM_REMOVED_(seam_start(__VA_ARGS__), true)
#define seam_stop(...) SEAM_REMOVED_(seam_stop(__VA_ARGS__), (void)0)
#define seam_clear(...) SEAM_REMOVED_(seam_clear(__VA_ARGS__), (void)0)
#define seam_is_on(...) SEAM_REMOVED_(seam_is_on(__VA_ARGS__), false)
#define seam_read(...) SEAM_REMOVED_(seam_read(__VA_ARGS__), false)
#define seam_report(...) SEAM_REMOVED_(seam_report(__VA_ARGS__), (void)0)
#define seam_report_warnings(...) SEAM_REMOVED_(seam_report_warnings(__VA_ARGS__), (void)0)
#define seam_save(...) SEAM_REMOVED_(seam_save(__VA_ARGS__), true)
#endif

#ifdef __cplusplus
}
#endif

#endif
