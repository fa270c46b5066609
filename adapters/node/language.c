/* Sorts the functions of Node.js and V8 by their names. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "helper_threads.h"
#include "kit/memory.h"
#include "kit/patterns.h"
#include "language.h"

/* After "v8::internal::". The entry points are enough: these layers cover what they call. */
static const char *const collector[] = {"Heap::Collect*Garbage*",
                                        "Heap::PerformGarbageCollection",
                                        "Heap::*IncrementalMarking*",
                                        "Heap::*Sweeping*",
                                        "Scavenge*",
                                        "MarkCompactCollector::*",
                                        "MinorMark*",
                                        "MinorGCJob*",
                                        "ConcurrentMarking*",
                                        "IncrementalMarking*",
                                        "YoungGeneration*",
                                        "Sweeper::*",
                                        "ArrayBufferSweeper::Sweeping*",
                                        "PageEvacuationJob*",
                                        "PointersUpdatingJob*",
                                        "ParallelClearingJob*",
                                        "MemoryAllocator::Unmapper*",
                                        "MemoryReducer*",
                                        NULL};

static const char *const compiler[] = {"compiler::*",
                                       "maglev::*",
                                       "baseline::*",
                                       "Compiler::*",
                                       "OptimizingCompile*",
                                       "OptimizedCompilationJob::*",
                                       "Background*Task::*",
                                       "LazyCompileDispatcher::*",
                                       "CodeSerializer::*",
                                       "Deoptimizer::*",
                                       "Runtime_NotifyDeoptimized",
                                       "RegExpImpl::Compile",
                                       "wasm::*Compil*",
                                       NULL};

/* Functions of the language, by their owners. V8 names them Owner[Prototype]Function. */
static const struct {
    const char *symbol;
    const char *owner;
    const char *functions; /* those whose symbols lack "Prototype" */
} owners[] = {
    {"Array", "Array",
     " concat every filter forEach from includes indexOf isArray map of pop push reduce "
     "reduceRight shift some unshift "},
    {"ArrayBuffer", "ArrayBuffer", ""},
    {"BigInt", "BigInt", " asIntN asUintN "},
    {"DataView", "DataView", ""},
    {"Date", "Date", " now parse "},
    {"Global", NULL, " decodeURI decodeURIComponent encodeURI encodeURIComponent "},
    {"Json", "JSON", " parse stringify "},
    {"Map", "Map", ""},
    {"Math", "Math",
     " abs acos asin atan atan2 cbrt ceil cos exp floor hypot imul log log10 log2 max min pow "
     "random round sign sin sqrt tan tanh trunc "},
    {"Number", "Number", " parseFloat parseInt "},
    {"Object", "Object",
     " assign create defineProperties defineProperty entries freeze fromEntries "
     "getOwnPropertyDescriptor getOwnPropertyNames getPrototypeOf keys setPrototypeOf values "},
    {"Promise", "Promise", " all allSettled any race "},
    {"RegExp", "RegExp", ""},
    {"Set", "Set", ""},
    {"String", "String", " fromCharCode fromCodePoint "},
    {"TypedArray", "TypedArray", " from of "},
    {"WeakMap", "WeakMap", " get "},
    {"WeakSet", "WeakSet", ""},
};

/* These end the names of a builtin's helpers. */
static const char *const helpers[] = {"*Slow", "*Continuation", "*_*", NULL};

/* And these the names of its other versions, all of one length. */
static const char *const versions[] = {"?*Fast", "?*Intl", NULL};

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Turns "ArrayPrototypeSort" into "Array.sort". */
static void name_builtin(const char *symbol, SeamRole *role) {
    for (size_t i = 0; i < COUNT(owners); i++) {
        const char *rest = after(symbol, owners[i].symbol);
        const char *method = rest ? after(rest, "Prototype") : NULL;
        const char *function = method ? method : rest;
        if (!function || !function[0] || matches_any(helpers, function)) {
            continue;
        }
        char word[sizeof role->name];
        const size_t length =
            strlen(function) - (matches_any(versions, function) ? strlen("Fast") : 0);
        (void)snprintf(word, sizeof word, " %c%.*s ", tolower(function[0]), (int)length - 1,
                       function + 1);
        if (method || strstr(owners[i].functions, word)) {
            role->is_builtin = true;
            (void)snprintf(role->name, sizeof role->name, "%s%s%.*s",
                           owners[i].owner ? owners[i].owner : "", owners[i].owner ? "." : "",
                           (int)strlen(word) - 2, word + 1);
            return;
        }
    }
}

static bool interprets(const char *builtin) {
    static const char *const parts[] = {"Interpreter*", NULL};
    static const char *const handlers[] = {"*Handler", NULL};
    static const char *const others[] = {"Atomics*", "*Promise*", NULL};
    return matches_any(parts, builtin) ||
           (matches_any(handlers, builtin) && !matches_any(others, builtin));
}

static void classify_internal(const char *name, SeamRole *role) {
    const char *builtin = after(name, "Builtin_");
    if (builtin) {
        name_builtin(builtin, role);
    } else if (matches_any(collector, name)) {
        role->layer = SEAM_LAYER_GC;
    } else if (matches_any(compiler, name)) {
        role->layer = SEAM_LAYER_COMPILER;
    }
}

/* libuv, OpenSSL, zlib and ICU stay native, whether or not they are in the same file. */
static void classify(const char *function, SeamRole *role) {
    static const char *const engine[] = {
        "*v8::*", "cppgc::*", "heap::base::*", "unibrow::*", "PushAllRegistersAndIterateStack",
        NULL};
    const char *builtin = after(function, "Builtins_");
    const char *internal = after(function, "v8::internal::");
    if (builtin) {
        role->layer = interprets(builtin) ? SEAM_LAYER_SCRIPT : SEAM_LAYER_RUNTIME;
        name_builtin(builtin, role);
    } else if (after(function, "node::")) {
        role->layer = SEAM_LAYER_RUNTIME;
        role->is_builtin = true;
    } else {
        role->layer = matches_any(engine, function) ? SEAM_LAYER_RUNTIME : SEAM_LAYER_NATIVE;
    }
    if (internal) {
        classify_internal(internal, role);
    }
}

const SeamLanguage node_language = {
    .size = sizeof(SeamLanguage),
    .name = NODE_ADAPTER_NAME,
    .title = "Node.js " NODE_RELEASES,
    .commands = (const char *const[]){"node", "nodejs", NULL},
    .trial = (const char *const[]){"-e", "while (process.cpuUsage().user < 2e5);", NULL},
    .advice = "Install Node.js (on Debian and Ubuntu: apt install nodejs).",
    .classify = classify,
    .name_helper_thread = node_name_helper_thread,
};
