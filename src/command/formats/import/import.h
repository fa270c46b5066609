/*
 * What the readers of other tools' formats share: they build a profile through an Import. A
 * function that fails gives the bare cause, and the reader adds the place.
 */
#pragma once

#include "base/span.h"
#include "model/builder.h"

/* What a command will show of a profile. A reader may leave out the rest. Zeroed, it is all. */
typedef struct Needs {
    const char *only_metric; /* beside the first; empty for no other */
    size_t dearest_lines; /* by their self cost in the first metric, which is then the only one */
} Needs;

typedef struct Import {
    Profile *profile;
    ProfileBuilder builder;
    Needs needs;
    Interner threads;
    ARRAY(uint32_t) depths; /* by StackId */
    ARRAY(int64_t) totals;  /* by dataset */
    int64_t calls;          /* of all edges */
} Import;

/* Each metric has a value for every stack, so their number bounds time and memory. */
enum { IMPORT_MAX_METRICS = 64 };

/* Freeing it leaves the profile whole. */
Import import_begin(Profile *profile);
void import_free(Import *import);

/* The text ends at a zero byte, if it has one. */
StringId import_string(Import *import, Span text);

/* Zero if the path is empty. */
ModuleId import_module(Import *import, Span path);

/* One without a name is called "(anonymous)". */
FunctionId import_function(Import *import, Function function);

ThreadId import_thread(Import *import, uint32_t pid, uint32_t tid, StringId name);

/* The one thread of a format that has none. */
ThreadId import_only_thread(Import *import);

/* Zero if the number cannot be a line's. */
static inline uint32_t import_line(int64_t number) {
    return number > 0 && number <= UINT32_MAX ? (uint32_t)number : 0;
}

/* A place in a function: in its file and its layer, at `line`, which may be zero. */
Location import_location(const Import *import, FunctionId function, uint32_t line);

/* Makes `*stack` one frame deeper, unless that passes the limit. */
bool import_push(Import *import, StackId *stack, const Location *location, Error *error);
bool import_push_id(Import *import, StackId *stack, LocationId location, Error *error);

/* The location of code that has no name. `offset` is in the module's file. */
LocationId import_address(Import *import, uint64_t address, ModuleId module, uint64_t offset);

/* `stack`, or a stack that says so if it is empty. */
StackId import_rooted(Import *import, StackId stack);

/* Script if the file's name says so, and otherwise native. */
SeamLayer import_layer_of_file(Span path);

/* Whether a word is the name of a layer. */
bool import_layer_named(Span word, uint32_t *layer);

/* A unit as Seam names it, and how many of it make one of the file's. */
typedef struct Unit {
    Span name;
    int64_t scale;
} Unit;

/* Times, such as "ms" or "10ns", become nanoseconds, and sizes bytes. Others stay as they are. */
Unit import_unit(Span declared);

/* Converts a value to a unit's name. */
bool import_scale(int64_t *value, int64_t scale, Error *error);

/* The decimals that a count needs, from its text: 0, 3 or 6. */
int import_decimals(Span number);

/* Finds or adds the dataset of a metric, and gives its index. */
bool import_dataset(Import *import, Span metric, Span unit, size_t *dataset, Error *error);

/* Adds an entry, unless its value is negative or makes the total overflow. */
bool import_entry(Import *import, size_t dataset, Entry entry, Error *error);

/* Counts an entry's value toward the total, for a reader that keeps its entries itself. */
static inline bool import_count(Import *import, size_t dataset, int64_t value, Error *error) {
    int64_t *total = &import->totals.items[dataset];
    if (value < 0) {
        return FAIL(error, "a cost is negative");
    }
    return !__builtin_add_overflow(*total, value, total) ||
           FAIL(error, "the costs add up to more than the limit of 2^63 - 1");
}

/* For a file that has a call graph and no stacks. It makes the dataset graph-shaped. */
bool import_self_cost(Import *import, size_t dataset, const Location *location, Entry entry,
                      Error *error);

/* Keeps every sum of calls from overflowing. */
static inline bool import_count_calls(Import *import, uint64_t calls, Error *error) {
    return !__builtin_add_overflow(import->calls, calls, &import->calls) ||
           FAIL(error, "the calls add up to more than the limit of 2^63 - 1");
}

/* The calls of one function by another, on a line that is not known. `edge` needs no site. */
bool import_edge(Import *import, size_t dataset, FunctionId caller, Edge edge, Error *error);

/* Makes the times of all entries and moments count from `start`, and sorts them by time. */
void import_order_timeline(Import *import, int64_t start);

__attribute__((format(printf, 2, 3))) void import_warn(Import *import, const char *format, ...);

/* `contents` is not empty, and a zero byte follows it. */
typedef bool Recognizer(const Bytes *contents);

/*
 * The message continues a sentence that starts with the file's name. The caller validates the
 * profile.
 */
typedef bool Importer(const Bytes *contents, Import *import, Error *error);
