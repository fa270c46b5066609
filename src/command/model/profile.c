#include "model/profile.h"

void profile_init(Profile *profile) {
    *profile = (Profile){0};
    ARRAY_PUSH(&profile->modules, (Module){0});
    ARRAY_PUSH(&profile->functions, (Function){0});
    ARRAY_PUSH(&profile->locations, (Location){0});
    ARRAY_PUSH(&profile->stacks, (Stack){0});
    ARRAY_PUSH(&profile->threads, (ProfileThread){0});
    ARRAY_PUSH(&profile->codes, (Code){0});
}

void dataset_free(Dataset *dataset) {
    ARRAY_FREE(&dataset->entries);
    ARRAY_FREE(&dataset->edges);
    ARRAY_FREE(&dataset->totals);
}

void profile_free(Profile *profile) {
    ARRAY_EACH(dataset, &profile->datasets) {
        dataset_free(dataset);
    }
    ARRAY_FREE(&profile->datasets);
    ARRAY_FREE(&profile->modules);
    ARRAY_FREE(&profile->functions);
    ARRAY_FREE(&profile->locations);
    ARRAY_FREE(&profile->stacks);
    ARRAY_FREE(&profile->threads);
    ARRAY_FREE(&profile->source);
    ARRAY_FREE(&profile->measures);
    ARRAY_FREE(&profile->codes);
    ARRAY_FREE(&profile->instructions);
    ARRAY_FREE(&profile->code_excerpts);
    ARRAY_FREE(&profile->code_places);
    ARRAY_FREE(&profile->code_targets);
    ARRAY_FREE(&profile->moments);
    ARRAY_FREE(&profile->runtimes);
    ARRAY_FREE(&profile->processes);
    ARRAY_FREE(&profile->balances);
    ARRAY_FREE(&profile->machine_code);
    ARRAY_FREE(&profile->recording.labels);
    ARRAY_FREE(&profile->recording.command);
    ARRAY_FREE(&profile->recording.warnings);
    interner_free(&profile->strings);
}

StringId profile_add_string(Profile *profile, const char *text) {
    return text && text[0] ? interner_add_string(&profile->strings, text) : 0;
}

const Dataset *profile_dataset(const Profile *profile, const char *metric) {
    ARRAY_EACH(dataset, &profile->datasets) {
        if (strcmp(profile_string(profile, dataset->metric), metric) == 0) {
            return dataset;
        }
    }
    return NULL;
}

int source_line_compare(const void *left, const void *right, void *context) {
    (void)context;
    const SourceLine *a = left;
    const SourceLine *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

int code_offset_compare(const void *left, const void *right, void *context) {
    (void)context;
    const uint32_t *a = left;
    const uint32_t *b = right;
    return a[0] != b[0] ? COMPARE(a[0], b[0]) : COMPARE(a[1], b[1]);
}

int instruction_compare(const void *left, const void *right, void *context) {
    (void)context;
    const Instruction *a = left;
    const Instruction *b = right;
    return a->function != b->function ? COMPARE(a->function, b->function)
                                      : COMPARE(a->offset, b->offset);
}

const char *profile_source(const Profile *profile, StringId file, uint32_t line) {
    const SourceLine wanted = {.file = file, .line = line};
    const SourceLine *last = ARRAY_LAST_UP_TO(&profile->source, &wanted, source_line_compare);
    return last && last->file == file && last->line == line ? profile_string(profile, last->text)
                                                            : NULL;
}

const char *layer_name(uint32_t layer) {
    static const char *const names[LAYER_COUNT] = {"script",   "jit",    "runtime", "gc",
                                                   "compiler", "native", "kernel",  "wait"};
    return names[layer];
}

const char *layer_color(uint32_t layer) {
    static const char *const colors[LAYER_COUNT] = {
        [SEAM_LAYER_SCRIPT] = "#28a981",   [SEAM_LAYER_JIT] = "#9dd73e",
        [SEAM_LAYER_RUNTIME] = "#83e2ff",  [SEAM_LAYER_GC] = "#ff97a8",
        [SEAM_LAYER_COMPILER] = "#eabf88", [SEAM_LAYER_NATIVE] = "#8b92f2",
        [SEAM_LAYER_KERNEL] = "#ed724e",   [SEAM_LAYER_WAIT] = "#dddddd"};
    return colors[layer];
}

const char *unit_with_decimals(int decimals) {
    return decimals == 0 ? "count" : decimals == 3 ? "thousandths" : "millionths";
}

int unit_decimals(const char *unit) {
    for (int decimals = 3; decimals <= 6; decimals += 3) {
        if (strcmp(unit, unit_with_decimals(decimals)) == 0) {
            return decimals;
        }
    }
    return 0;
}
