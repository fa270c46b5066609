#include "base/memory.h"
#include "model/profile.h"

static bool is_string(const Profile *profile, StringId id) {
    return id <= interner_count(&profile->strings);
}

static bool is_row(uint32_t id, size_t count) {
    return id > 0 && id < count;
}

static bool are_strings(const Profile *profile, const StringIds *ids) {
    ARRAY_EACH(id, ids) {
        if (!is_string(profile, *id)) {
            return false;
        }
    }
    return true;
}

static bool is_module(const Profile *profile, size_t row) {
    const Module *module = &profile->modules.items[row];
    return is_string(profile, module->path) && is_string(profile, module->build_id);
}

static bool is_function(const Profile *profile, size_t row) {
    const Function *function = &profile->functions.items[row];
    return function->name && is_string(profile, function->name) &&
           is_string(profile, function->prefix) && is_string(profile, function->separator) &&
           is_string(profile, function->signature) && is_string(profile, function->file) &&
           function->module < profile->modules.count && function->layer < LAYER_COUNT;
}

static bool is_location(const Profile *profile, size_t row) {
    const Location *location = &profile->locations.items[row];
    return is_row(location->function, profile->functions.count) &&
           is_string(profile, location->file) && location->layer < LAYER_COUNT &&
           location->code < profile->codes.count;
}

static bool is_stack(const Profile *profile, size_t row) {
    const Stack *stack = &profile->stacks.items[row];
    return stack->parent < row && is_row(stack->location, profile->locations.count);
}

static bool is_thread(const Profile *profile, size_t row) {
    const ProfileThread *thread = &profile->threads.items[row];
    return is_string(profile, thread->name) && is_string(profile, thread->kernel_name);
}

static bool is_source_line(const Profile *profile, size_t row) {
    const SourceLine *line = &profile->source.items[row];
    return is_string(profile, line->file) && is_string(profile, line->text) &&
           (row == 0 || source_line_compare(line - 1, line, NULL) < 0);
}

static bool is_measure(const Profile *profile, size_t row) {
    const Measure *measure = &profile->measures.items[row];
    return is_string(profile, measure->name) && measure->kind < MEASURE_KIND_COUNT &&
           measure->layer < LAYER_COUNT && measure->count > 0;
}

static bool is_moment(const Profile *profile, size_t row) {
    const Moment *moment = &profile->moments.items[row];
    return moment->measure < profile->measures.count && moment->thread < profile->threads.count &&
           moment->time >= (row > 0 ? moment[-1].time : 0) &&
           (profile->measures.items[moment->measure].kind != SEAM_MEASURE_PHASE ||
            (uint64_t)moment->value <= (uint64_t)(INT64_MAX - moment->time));
}

static bool is_code(const Profile *profile, size_t row) {
    const Code *code = &profile->codes.items[row];
    return is_row(code->function, profile->functions.count) &&
           code->module < profile->modules.count && is_string(profile, code->tier) &&
           code->size <= UINT64_MAX - code->address;
}

static bool is_code_excerpt(const Profile *profile, size_t row) {
    const CodeExcerpt *excerpt = &profile->code_excerpts.items[row];
    const CodeExcerpt *before = row > 0 ? excerpt - 1 : &(CodeExcerpt){0};
    return is_row(excerpt->code, profile->codes.count) &&
           (uint64_t)excerpt->offset + excerpt->size <= profile->codes.items[excerpt->code].size &&
           (uint64_t)excerpt->start + excerpt->size <= profile->machine_code.count &&
           (before->code < excerpt->code ||
            (before->code == excerpt->code && before->offset + before->size <= excerpt->offset));
}

static bool is_code_place(const Profile *profile, size_t row) {
    const CodeOrigin *place = &profile->code_places.items[row];
    return is_row(place->code, profile->codes.count) &&
           place->function < profile->functions.count && is_string(profile, place->file) &&
           (row == 0 || code_offset_compare(place - 1, place, NULL) < 0);
}

static bool is_code_target(const Profile *profile, size_t row) {
    const CodeTarget *target = &profile->code_targets.items[row];
    return is_row(target->code, profile->codes.count) && is_string(profile, target->name) &&
           (row == 0 || code_offset_compare(target - 1, target, NULL) < 0);
}

static bool is_instruction(const Profile *profile, size_t row) {
    const Instruction *instruction = &profile->instructions.items[row];
    return is_row(instruction->function, profile->functions.count) &&
           is_string(profile, instruction->opcode) && is_string(profile, instruction->operands) &&
           (row == 0 || instruction_compare(instruction - 1, instruction, NULL) < 0);
}

static bool is_runtime(const Profile *profile, size_t row) {
    const Runtime *runtime = &profile->runtimes.items[row];
    return is_string(profile, runtime->name) && is_string(profile, runtime->version) &&
           is_string(profile, runtime->path);
}

static bool is_balance(const Profile *profile, size_t row) {
    const Balance *balance = &profile->balances.items[row];
    return is_string(profile, balance->metric) && is_string(profile, balance->source) &&
           is_string(profile, balance->cause) &&
           (balance->measured | balance->expected | balance->noise) >= 0;
}

static bool is_process(const Profile *profile, size_t row) {
    const Process *process = &profile->processes.items[row];
    return is_string(profile, process->command) && is_string(profile, process->arguments) &&
           (process->start | process->duration | process->cpu_time) >= 0;
}

static bool has_valid_edges(const Profile *profile, const Dataset *dataset) {
    int64_t calls = 0;
    ARRAY_EACH(edge, &dataset->edges) {
        if (!is_row(edge->site, profile->locations.count) ||
            !is_row(edge->callee, profile->functions.count) ||
            !is_row(edge->thread, profile->threads.count) || (edge->value | edge->calls) < 0 ||
            __builtin_add_overflow(calls, edge->calls, &calls)) {
            return false;
        }
    }
    ARRAY_EACH(total, &dataset->totals) {
        if (!is_row(total->function, profile->functions.count) ||
            !is_row(total->thread, profile->threads.count) || total->value < 0) {
            return false;
        }
    }
    return dataset->shape < SHAPE_COUNT;
}

static bool is_dataset(const Profile *profile, size_t row) {
    const Dataset *dataset = &profile->datasets.items[row];
    int64_t total = 0;
    ARRAY_EACH(entry, &dataset->entries) {
        if (!is_row(entry->stack, profile->stacks.count) ||
            !is_row(entry->thread, profile->threads.count) || entry->value < 0 ||
            __builtin_add_overflow(total, entry->value, &total)) {
            return false;
        }
    }
    return is_string(profile, dataset->metric) && is_string(profile, dataset->unit) &&
           has_valid_edges(profile, dataset);
}

static bool is_recording(const Profile *profile) {
    const Recording *recording = &profile->recording;
    return are_strings(profile, &recording->command) &&
           are_strings(profile, &recording->warnings) && are_strings(profile, &recording->labels) &&
           is_string(profile, recording->timer) && is_string(profile, recording->origin) &&
           is_string(profile, recording->directory) &&
           (recording->duration | recording->cpu_time | recording->lost_samples |
            recording->lost_time | recording->recorder_time | recording->cut_samples |
            recording->broken_samples | recording->counted_probe_cost |
            recording->timed_probe_cost | recording->peak_memory | recording->minor_faults |
            recording->major_faults | recording->voluntary_switches | recording->forced_switches |
            recording->queue_ratio) >= 0;
}

static bool is_shallow(const Profile *profile) {
    uint32_t *depths = memory_allocate(profile->stacks.count, sizeof *depths);
    bool is_within_limit = true;
    for (size_t row = 1; row < profile->stacks.count && is_within_limit; row++) {
        depths[row] = depths[profile->stacks.items[row].parent] + 1;
        is_within_limit = depths[row] <= PROFILE_MAX_DEPTH;
    }
    free(depths);
    return is_within_limit;
}

static bool has_frames_to_show(const Profile *profile) {
    bool *has_frame = memory_allocate(profile->stacks.count, sizeof *has_frame);
    bool have_all = true;
    for (StackId id = 1; id < profile->stacks.count; id++) {
        has_frame[id] =
            has_frame[profile->stacks.items[id].parent] || !profile_folds_leaf(profile, id);
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        ARRAY_EACH(entry, &dataset->entries)
            have_all &= has_frame[entry->stack];
    }
    free(has_frame);
    return have_all;
}

bool profile_validate(const Profile *profile, Error *error) {
    const struct {
        const char *name;
        size_t first;
        size_t count;
        bool (*is_valid)(const Profile *profile, size_t row);
    } tables[] = {
        {"module", 1, profile->modules.count, is_module},
        {"function", 1, profile->functions.count, is_function},
        {"location", 1, profile->locations.count, is_location},
        {"stack", 1, profile->stacks.count, is_stack},
        {"thread", 1, profile->threads.count, is_thread},
        {"source line", 0, profile->source.count, is_source_line},
        {"measure", 0, profile->measures.count, is_measure},
        {"moment", 0, profile->moments.count, is_moment},
        {"code", 1, profile->codes.count, is_code},
        {"code excerpt", 0, profile->code_excerpts.count, is_code_excerpt},
        {"code place", 0, profile->code_places.count, is_code_place},
        {"code target", 0, profile->code_targets.count, is_code_target},
        {"instruction", 0, profile->instructions.count, is_instruction},
        {"runtime", 0, profile->runtimes.count, is_runtime},
        {"process", 0, profile->processes.count, is_process},
        {"balance", 0, profile->balances.count, is_balance},
        {"dataset", 0, profile->datasets.count, is_dataset},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (size_t row = tables[i].first; row < tables[i].count; row++) {
            if (!tables[i].is_valid(profile, row)) {
                return FAIL(error, "%s %zu has a value out of range", tables[i].name, row);
            }
        }
    }
    if (profile->balances.count > PROFILE_MAX_BALANCES) {
        return FAIL(error, "it has more than %d balances", PROFILE_MAX_BALANCES);
    }
    if (profile->datasets.count == 0) {
        return FAIL(error, "it has no dataset");
    }
    if (!is_recording(profile)) {
        return FAIL(error, "its description has a value out of range");
    }
    if (!has_frames_to_show(profile)) {
        return FAIL(error, "a stack has only start-up frames");
    }
    return is_shallow(profile) ||
           FAIL(error, "a stack is deeper than the limit of %d frames", PROFILE_MAX_DEPTH);
}
