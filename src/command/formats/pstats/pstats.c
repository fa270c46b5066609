/*
 * One marshalled dictionary. Its keys are functions, as (file, line, name). Each value is (calls
 * that were not recursive, calls, self seconds, total seconds, callers). `callers` maps a function
 * to (calls, calls that were not recursive, self seconds, total seconds), or to a count alone.
 */
#include "base/clock.h"
#include "base/memory.h"
#include "formats/pstats/marshal.h"
#include "formats/pstats/readers.h"

enum { KEY_FILE, KEY_LINE, KEY_NAME, KEY_SIZE };
enum { CALLER_CALLS, CALLS, SELF_TIME, TOTAL_TIME, FIGURE_COUNT };

typedef struct Caller {
    FunctionId function;
    int64_t calls;
    int64_t time; /* negative if the file does not say */
} Caller;

typedef struct Pstats {
    Import *import;
    Marshal marshal;
    size_t dataset;
    ThreadId thread;
    ARRAY(Caller) callers; /* of the function that is being read */
    bool lacks_call_times;
    bool is_sampled; /* by Python 3.15's sampler, which writes samples in place of calls */
} Pstats;

bool pstats_recognize(const Bytes *contents) {
    return marshal_has_triples(contents);
}

static bool read_integer(const MarshalValue *value, int64_t scale, int64_t *integer, Error *error) {
    const double scaled = value->number * (double)scale + 0.5;
    if (value->kind != MARSHAL_NUMBER || !(scaled >= 0 && scaled < (double)INT64_MAX)) {
        return FAIL(error, "expected a number from 0 to 2^63 - 1");
    }
    *integer = (int64_t)scaled;
    return true;
}

/* A builtin has the file "~". */
static bool find_function(Pstats *reader, const MarshalValue *key, FunctionId *id, Error *error) {
    if (key->kind != MARSHAL_TUPLE || key->count != KEY_SIZE) {
        return FAIL(error, "expected a function's file, line and name");
    }
    const MarshalValue *items = marshal_items(&reader->marshal, key);
    Function function = {.name = items[KEY_NAME].text, .layer = SEAM_LAYER_RUNTIME};
    if (strcmp(profile_string(reader->import->profile, items[KEY_FILE].text), "~") != 0) {
        const double line = items[KEY_LINE].number;
        function.file = items[KEY_FILE].text;
        function.line = line > 0 && line <= UINT32_MAX ? (uint32_t)line : 0;
        function.layer = SEAM_LAYER_SCRIPT;
    }
    *id = import_function(reader->import, function);
    return true;
}

static bool read_caller(Pstats *reader, const MarshalValue *key, Error *error) {
    Caller caller = {.time = -1};
    MarshalValue value;
    if (!find_function(reader, key, &caller.function, error) ||
        !marshal_read_flat(&reader->marshal, &value, error)) {
        return false;
    }
    const bool has_times = value.kind == MARSHAL_TUPLE && value.count == FIGURE_COUNT;
    const MarshalValue *figures = has_times ? marshal_items(&reader->marshal, &value) : &value;
    if (!read_integer(&figures[CALLER_CALLS], 1, &caller.calls, error) ||
        (has_times && !read_integer(&figures[TOTAL_TIME], SECOND, &caller.time, error))) {
        return false;
    }
    reader->lacks_call_times |= !has_times;
    ARRAY_PUSH(&reader->callers, caller);
    return true;
}

static bool read_callers(Pstats *reader, Error *error) {
    MarshalValue value;
    reader->callers.count = 0;
    if (!marshal_read(&reader->marshal, &value, error)) {
        return false;
    }
    if (value.kind != MARSHAL_DICTIONARY) {
        return FAIL(error, "expected a dictionary of callers");
    }
    while (marshal_read_flat(&reader->marshal, &value, error)) {
        if (value.kind == MARSHAL_END) {
            return true;
        }
        if (!read_caller(reader, &value, error)) {
            break;
        }
    }
    return false;
}

static FunctionId unprofiled_caller(Import *import) {
    return import_function(import,
                           (Function){.name = profile_add_string(import->profile, "(profiler)"),
                                      .layer = SEAM_LAYER_RUNTIME});
}

/* A call by the code that started the profiler is counted, but has no caller in the file. */
static bool add_edges(Pstats *reader, FunctionId callee, const int64_t *figures, Error *error) {
    __int128 calls = 0;
    __int128 time = 0;
    ARRAY_EACH(caller, &reader->callers) {
        calls += caller->calls;
        time += caller->time > 0 && caller->function != callee ? caller->time : 0;
    }
    if (calls < figures[CALLS]) {
        const int64_t rest = time < figures[TOTAL_TIME] ? figures[TOTAL_TIME] - (int64_t)time : 0;
        ARRAY_PUSH(&reader->callers,
                   (Caller){unprofiled_caller(reader->import), figures[CALLS] - (int64_t)calls,
                            reader->lacks_call_times ? -1 : rest});
        calls = figures[CALLS];
    }
    ARRAY_EACH(caller, &reader->callers) {
        const __int128 share = calls ? (__int128)figures[TOTAL_TIME] * caller->calls / calls : 0;
        const Edge edge = {.value = caller->time < 0 ? (int64_t)share : caller->time,
                           .calls = caller->calls,
                           .thread = reader->thread,
                           .callee = callee};
        if (!import_edge(reader->import, reader->dataset, caller->function, edge, error)) {
            return false;
        }
    }
    return true;
}

static bool read_figures(Pstats *reader, int64_t *figures, Error *error) {
    MarshalValue value;
    if (!marshal_read(&reader->marshal, &value, error)) {
        return false;
    }
    if (value.kind != MARSHAL_TUPLE || value.count != FIGURE_COUNT + 1 || value.first) {
        return FAIL(error, "expected a function's calls, times and callers");
    }
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (!marshal_read(&reader->marshal, &value, error) ||
            !read_integer(&value, i < SELF_TIME ? 1 : SECOND, &figures[i], error)) {
            return false;
        }
    }
    return true;
}

static bool read_function(Pstats *reader, const MarshalValue *key, Error *error) {
    Import *import = reader->import;
    int64_t figures[FIGURE_COUNT];
    FunctionId function = 0;
    if (!find_function(reader, key, &function, error) || !read_figures(reader, figures, error) ||
        !read_callers(reader, error)) {
        return false;
    }
    const Location location = import_location(import, function, 0);
    const Entry self = {.value = figures[SELF_TIME], .thread = reader->thread};
    ARRAY_PUSH(&import->profile->datasets.items[reader->dataset].totals,
               (Total){figures[TOTAL_TIME], reader->thread, function});
    return import_self_cost(import, reader->dataset, &location, self, error) &&
           add_edges(reader, function, figures, error);
}

static bool marks_sampling(const Pstats *reader, const MarshalValue *key) {
    return key->kind == MARSHAL_TUPLE && key->count == 1 &&
           strcmp(
               profile_string(reader->import->profile, marshal_items(&reader->marshal, key)->text),
               "__sampled__") == 0;
}

static bool read_functions(Pstats *reader, Error *error) {
    MarshalValue value;
    bool is_read = marshal_read(&reader->marshal, &value, error);
    while (is_read && marshal_read_flat(&reader->marshal, &value, error)) {
        if (value.kind == MARSHAL_END) {
            return true;
        }
        const bool is_mark = marks_sampling(reader, &value);
        reader->is_sampled |= is_mark;
        is_read = is_mark ? marshal_read(&reader->marshal, &value, error)
                          : read_function(reader, &value, error);
    }
    return false;
}

bool pstats_import(const Bytes *contents, Import *import, Error *error) {
    Pstats reader = {.import = import,
                     .marshal = {.import = import, .rest = span_of_bytes(contents)},
                     .thread = import_only_thread(import)};
    const bool is_read = import_dataset(import, span_of("duration"), span_of("nanoseconds"),
                                        &reader.dataset, error) &&
                         read_functions(&reader, error);
    marshal_free(&reader.marshal);
    ARRAY_FREE(&reader.callers);
    if (!is_read) {
        return FAIL(error, "is %s at offset %zu: %s",
                    reader.marshal.is_cut_short ? "cut short" : "malformed",
                    (size_t)(reader.marshal.rest.start - contents->items), error->message);
    }
    if (reader.is_sampled) {
        ARRAY_EACH(edge, &import->profile->datasets.items[reader.dataset].edges)
            edge->calls = 0;
    } else if (reader.lacks_call_times) {
        import_warn(import, "This file has no times by caller, so Seam divides each function's "
                            "time among its callers by their numbers of calls.");
    }
    return true;
}
