#include "formats/import/import.h"

#include <inttypes.h>

#include "base/memory.h"

Import import_begin(Profile *profile) {
    Import import = {.profile = profile, .builder.profile = profile};
    ARRAY_PUSH(&import.depths, 0);
    return import;
}

void import_free(Import *import) {
    builder_free(&import->builder);
    interner_free(&import->threads);
    ARRAY_FREE(&import->depths);
    ARRAY_FREE(&import->totals);
}

StringId import_string(Import *import, Span text) {
    const size_t size = span_is_empty(text) ? 0 : strnlen(text.start, span_size(text));
    return size ? interner_add(&import->profile->strings, text.start, size) : 0;
}

ModuleId import_module(Import *import, Span path) {
    const Module module = {.path = import_string(import, path)};
    return module.path ? builder_module(&import->builder, &module) : 0;
}

FunctionId import_function(Import *import, Function function) {
    if (!function.name) {
        function.name = profile_add_string(import->profile, "(anonymous)");
    }
    return builder_function(&import->builder, &function);
}

ThreadId import_thread(Import *import, uint32_t pid, uint32_t tid, StringId name) {
    const ProfileThread thread = {.pid = pid, .tid = tid, .name = name};
    const ThreadId id = interner_add(&import->threads, &thread, sizeof thread);
    if (id == import->profile->threads.count) {
        ARRAY_PUSH(&import->profile->threads, thread);
    }
    return id;
}

ThreadId import_only_thread(Import *import) {
    return import_thread(import, 0, 0, profile_add_string(import->profile, "(all)"));
}

Location import_location(const Import *import, FunctionId function, uint32_t line) {
    const Function *row = &import->profile->functions.items[function];
    return (Location){.function = function, .file = row->file, .line = line, .layer = row->layer};
}

bool import_push(Import *import, StackId *stack, const Location *location, Error *error) {
    return import_push_id(import, stack, builder_location(&import->builder, location), error);
}

bool import_push_id(Import *import, StackId *stack, LocationId location, Error *error) {
    const uint32_t depth = import->depths.items[*stack] + 1;
    if (depth > PROFILE_MAX_DEPTH) {
        return FAIL(error, "a stack is deeper than the limit of %d frames", PROFILE_MAX_DEPTH);
    }
    *stack = builder_stack(&import->builder, &(Stack){*stack, location});
    if (*stack == import->depths.count) {
        ARRAY_PUSH(&import->depths, depth);
    }
    return true;
}

LocationId import_address(Import *import, uint64_t address, ModuleId module, uint64_t offset) {
    OWNED_STRING name = memory_format("0x%" PRIx64, address);
    const Function function = {.address = offset,
                               .name = profile_add_string(import->profile, name),
                               .module = module,
                               .layer = SEAM_LAYER_NATIVE};
    const Location location = import_location(import, import_function(import, function), 0);
    return builder_location(&import->builder, &location);
}

StackId import_rooted(Import *import, StackId stack) {
    if (!stack) {
        Error impossible;
        const Function function = {.name = profile_add_string(import->profile, "(no stack)"),
                                   .layer = SEAM_LAYER_NATIVE};
        const Location root = import_location(import, import_function(import, function), 0);
        import_push(import, &stack, &root, &impossible);
    }
    return stack;
}

SeamLayer import_layer_of_file(Span path) {
    static const char *const endings[] = {".php", ".phtml", ".rb",  ".erb", ".py",  ".js",   ".mjs",
                                          ".cjs", ".ts",    ".lua", ".pl",  ".scm", ".lisp", ".sh"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (span_ends_with(path, endings[i])) {
            return SEAM_LAYER_SCRIPT;
        }
    }
    return span_starts_with(path, "node:") ? SEAM_LAYER_SCRIPT : SEAM_LAYER_NATIVE;
}

bool import_layer_named(Span word, uint32_t *layer) {
    for (uint32_t each = 0; each < LAYER_COUNT; each++) {
        if (span_equals(word, layer_name(each))) {
            *layer = each;
            return true;
        }
    }
    return false;
}

bool import_dataset(Import *import, Span metric, Span unit, size_t *dataset, Error *error) {
    Profile *profile = import->profile;
    const Dataset wanted = {.metric = import_string(import, metric),
                            .unit = import_string(import, unit)};
    for (*dataset = 0; *dataset < profile->datasets.count; ++*dataset) {
        if (profile->datasets.items[*dataset].metric == wanted.metric) {
            return true;
        }
    }
    if (*dataset == IMPORT_MAX_METRICS) {
        return FAIL(error, "it has more metrics than the limit of %d", IMPORT_MAX_METRICS);
    }
    ARRAY_PUSH(&profile->datasets, wanted);
    ARRAY_PUSH(&import->totals, 0);
    return true;
}

bool import_entry(Import *import, size_t dataset, Entry entry, Error *error) {
    if (!import_count(import, dataset, entry.value, error)) {
        return false;
    }
    if (entry.value > 0 || entry.samples > 0) {
        ARRAY_PUSH(&import->profile->datasets.items[dataset].entries, entry);
    }
    return true;
}

bool import_self_cost(Import *import, size_t dataset, const Location *location, Entry entry,
                      Error *error) {
    import->profile->datasets.items[dataset].shape = SHAPE_GRAPH;
    return import_push(import, &entry.stack, location, error) &&
           import_entry(import, dataset, entry, error);
}

bool import_edge(Import *import, size_t dataset, FunctionId caller, Edge edge, Error *error) {
    if (edge.value < 0 || edge.calls < 0) {
        return FAIL(error, "a cost is negative");
    }
    const Location site = import_location(import, caller, 0);
    edge.site = builder_location(&import->builder, &site);
    ARRAY_PUSH(&import->profile->datasets.items[dataset].edges, edge);
    return import_count_calls(import, (uint64_t)edge.calls, error);
}

_Static_assert(offsetof(Entry, time) == 0 && offsetof(Moment, time) == 0,
               "compare_times reads the first field");

static int compare_times(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

void import_order_timeline(Import *import, int64_t start) {
    ARRAY_EACH(dataset, &import->profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries)
            entry->time = entry->time > start ? entry->time - start : 0;
        ARRAY_SORT(&dataset->entries, compare_times, NULL);
    }
    ARRAY_EACH(moment, &import->profile->moments)
        moment->time = moment->time > start ? moment->time - start : 0;
    ARRAY_SORT(&import->profile->moments, compare_times, NULL);
}

void import_warn(Import *import, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING warning = memory_vformat(format, arguments);
    va_end(arguments);
    ARRAY_PUSH(&import->profile->recording.warnings, profile_add_string(import->profile, warning));
}
