/*
 * Exact counts, times and volumes for the named parts of a program, at a few nanoseconds each.
 *
 *     static void parse_header(Input *input) {
 *         SEAM_SCOPE("http/header");
 *         seam_volume(input->length);
 *     }
 *
 * Profiling is off until seam_start, `seam record`, or SEAM_PROFILE=FILE in the environment turns
 * it on. Any thread may call anything here, but not from a signal handler. Seam copies the names
 * that it is given. With -DSEAM_DISABLE every call is removed, and the library is not needed.
 * A struct that starts with `size` may grow: set that to its sizeof, and leave unused fields zero.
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

/* Spares a probe the jump through the PLT, where the compiler can. */
#if __has_attribute(noplt)
#define SEAM_PROBE_ __attribute__((noplt))
#else
#define SEAM_PROBE_
#endif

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

/* ---- Scopes ---- */

/* Each lasts to the end of its block. The name is a string literal; scopes of one name are one. */
#define SEAM_SCOPE(name) SEAM_BLOCK_(name, SEAM_TIMED, SEAM_LAYER_NATIVE, block_, __COUNTER__)

/* Counted but not timed, which is cheaper. Its time comes from samples. */
#define SEAM_COUNTED(name) SEAM_BLOCK_(name, 0, SEAM_LAYER_NATIVE, counted_, __COUNTER__)

/* A timed scope whose longest run is kept too, and all of whose samples are in `layer`. */
#define SEAM_PHASE(name, layer) \
    SEAM_BLOCK_(name, SEAM_TIMED | SEAM_IS_PHASE_, layer, block_, __COUNTER__)

/* Stands for one entered scope, in its own fiber. It is zero if profiling was off. */
typedef uint32_t SeamToken;

#define SEAM_TIMED 1U

/* Enters a scope whose name is known only at run time. `flags` is SEAM_TIMED or zero. */
#define seam_enter_named(name, flags) \
    SEAM_IF_ON_(seam_enter_named_(name, flags, __FILE__, __LINE__, SEAM_HERE_))

/* Leaves the token's scope, and any deeper ones that are still open. */
SEAM_API void seam_leave(SeamToken token) SEAM_PROBE_;

/* The token that the next scope will get. Take it before setjmp, and leave it after longjmp. */
SEAM_API SeamToken seam_mark(void);

/* Adds to the volume of the innermost open scope: bytes parsed, rows read, cells allocated. */
SEAM_API void seam_volume(int64_t amount);

/* The same, from a stream's positions. Under recursion only the outermost stretch counts. */
SEAM_API void seam_volume_from(int64_t position);
SEAM_API void seam_volume_to(int64_t position);

/* ---- Measures ---- */

SEAM_API void seam_count(const char *name, int64_t amount); /* adds up */
SEAM_API void seam_event(const char *name);                 /* happens */
SEAM_API void seam_gauge(const char *name, int64_t value);  /* rises and falls */
SEAM_API void seam_fact(const char *name, int64_t value);   /* holds; kept while stopped too */

/* ---- Control ---- */

typedef struct SeamOptions {
    size_t size;
    uint32_t rate;            /* samples a second: 1000 unless given. The first start fixes it */
    bool without_sampling;    /* scopes and measures alone, with no timer or signal */
    bool report_at_exit;      /* to standard error */
    const char *save_at_exit; /* a path */
} SeamOptions;

/* Starts, or goes on after seam_stop. With NULL it samples at 1 kHz. False if memory is short. */
SEAM_API bool seam_start(const SeamOptions *options);

/* Open scopes stay open, but their time stands still. */
SEAM_API void seam_stop(void);

/* Forgets all but facts. Open scopes are timed from now. */
SEAM_API void seam_clear(void);

/* Profiles to the end of the block, and then stops unless profiling was on before. */
#define SEAM_PROFILE_BLOCK(options) SEAM_PROFILE_BLOCK_(options, __COUNTER__)

SEAM_API bool seam_is_on(void);

/* ---- Results ---- */

/* Summed over threads and call paths. Times are nanoseconds, and count recursion once. */
typedef struct SeamFigures {
    size_t size;
    int64_t count;     /* of calls, or of a measure's updates */
    int64_t inclusive; /* elapsed if `is_timed`, and otherwise sampled CPU time */
    int64_t exclusive;
    int64_t volume;  /* or the sum of a measure's values */
    int64_t largest; /* a phase's longest run, or a measure's largest value */
    int64_t last;    /* a measure's latest value */
    bool is_timed;
} SeamFigures;

/*
 * Finds a scope, a measure, or a function with or without its prefix. False if none has been seen.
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
    size_t top; /* zero for all */
    SeamSort sort;
} SeamReportOptions;

/* Prints a table of scopes and measures, or "no profiling data". `options` may be NULL. */
SEAM_API void seam_report(FILE *stream, const SeamReportOptions *options);

/* Writes a file that every `seam` command opens, and goes on. On failure it sets errno. */
SEAM_API bool seam_save(const char *path);

/* ---- What the macros use. Names that end in _ are not for programs. ---- */

enum { SEAM_IS_BLOCK_ = 1 << 4, SEAM_IS_PHASE_ = 1 << 7 };

typedef struct SeamSite_ {
    const char *name;
    const char *file;
    uint32_t line;
    uint16_t flags;
    uint16_t layer;
} SeamSite_;

/* The calling function's frame and return address, which place a scope among the C frames. */
#if defined(__aarch64__) && defined(__clang__)
/* It gives only the address of the frame record, whose end is at most the top of the frame. */
#define SEAM_HERE_ (char *)__builtin_frame_address(0) + 16, __builtin_return_address(0)
#else
#define SEAM_HERE_ __builtin_dwarf_cfa(), __builtin_return_address(0)
#endif
#define SEAM_IS_ON_ __builtin_expect(__atomic_load_n(&seam_on_, __ATOMIC_RELAXED), 0)
#define SEAM_IF_ON_(call) (SEAM_IS_ON_ ? (call) : (SeamToken)0)
#define SEAM_JOIN_(left, right) left##right

/* The anchor's address tells a block that is entered again, after a longjmp, from a nested one. */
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

/* The token of the innermost open scope. Leaving one that is not timed only has to lower it. */
extern SEAM_API __thread SeamToken seam_depth_ __attribute__((tls_model("initial-exec")));

/*
 * The library's stack of open scopes, as far as a counted block needs it to be entered without a
 * call. A library that lays it out otherwise leaves `room` at zero, so programs keep working.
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
/* Not static, which a C inline function could not call; and never compiled on their own. */
#define SEAM_INLINE_ \
    extern inline __attribute__((always_inline, gnu_inline, no_instrument_function))
#define seam_begin_block_ seam_enter_site_

/* The frame above the top is still there from the last time, if that was this site and path too. */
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
#define seam_save(...) SEAM_REMOVED_(seam_save(__VA_ARGS__), true)
#endif

#ifdef __cplusplus
}
#endif

#endif
