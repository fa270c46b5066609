#include "model/merge.h"

#include "base/memory.h"
#include "model/merge_ids.h"
#include "model/numbers.h"

static int64_t plus(const Addition *addition, int64_t left, int64_t right) {
    int64_t sum = 0;
    addition->merger->has_overflowed |= __builtin_add_overflow(left, right, &sum);
    return sum;
}

static int64_t shifted(const Addition *addition, int64_t time) {
    return plus(addition, time, addition->merger->elapsed);
}

static void describe_metrics(const Profile *profile, Error *list) {
    static const char *const shapes[SHAPE_COUNT] = {"", ", as a call graph",
                                                    ", as estimated stacks"};
    ARRAY_EACH(dataset, &profile->datasets) {
        error_format(list, "%s%s%s (%s%s)", list->message, list->message[0] ? ", " : "",
                     profile_string(profile, dataset->metric),
                     profile_string(profile, dataset->unit), shapes[dataset->shape]);
    }
}

/* The sum's dataset that one of the profile's adds to, or NULL. */
static Dataset *counterpart(const Profile *sum, const Profile *profile, const Dataset *dataset) {
    ARRAY_EACH(other, &sum->datasets) {
        if (strcmp(profile_string(sum, other->metric), profile_string(profile, dataset->metric)) ==
                0 &&
            strcmp(profile_string(sum, other->unit), profile_string(profile, dataset->unit)) == 0 &&
            other->shape == dataset->shape) {
            return other;
        }
    }
    return NULL;
}

static bool check_metrics(const Profile *sum, const Profile *profile, Error *error) {
    bool is_same = sum->datasets.count == profile->datasets.count;
    ARRAY_EACH(dataset, &profile->datasets)
        is_same = is_same && counterpart(sum, profile, dataset);
    Error own = {""};
    Error others = {""};
    describe_metrics(profile, &own);
    describe_metrics(sum, &others);
    return is_same || FAIL(error, "it has %s, but the first has %s", own.message, others.message);
}

/* Gives the time at which it ends. */
static int64_t add_dataset(const Addition *addition, Dataset *sum, const Dataset *dataset) {
    int64_t end = 0;
    ARRAY_EACH(entry, &dataset->entries) {
        const int64_t span = entry->samples ? 0 : entry->value;
        const int64_t own_end = entry->time ? plus(addition, entry->time, span) : 0;
        end = MAX(end, own_end);
    }
    ARRAY_EACH(own, &dataset->entries) {
        Entry entry = *own;
        entry.time = end > 0 ? shifted(addition, entry.time) : 0;
        entry.thread = addition->threads[entry.thread];
        entry.stack = addition->stacks[entry.stack];
        ARRAY_PUSH(&sum->entries, entry);
    }
    ARRAY_EACH(own, &dataset->edges) {
        Edge edge = *own;
        edge.thread = addition->threads[edge.thread];
        edge.site = addition->locations[edge.site];
        edge.callee = addition->functions[edge.callee];
        ARRAY_PUSH(&sum->edges, edge);
    }
    ARRAY_EACH(own, &dataset->totals) {
        ARRAY_PUSH(&sum->totals, (Total){own->value, addition->threads[own->thread],
                                         addition->functions[own->function]});
    }
    return end;
}

/* Gives its index in the sum. */
static uint32_t add_measure(const Addition *addition, Measure measure) {
    Profile *sum = addition->sum;
    measure.name = addition->strings[measure.name];
    const uint32_t key[] = {measure.name, measure.kind, measure.layer};
    const uint32_t index = interner_add(&addition->merger->measures, key, sizeof key) - 1;
    if (index == sum->measures.count) {
        ARRAY_PUSH(&sum->measures, measure);
        return index;
    }
    Measure *known = &sum->measures.items[index];
    known->count = plus(addition, known->count, measure.count);
    known->total = plus(addition, known->total, measure.total);
    known->largest = MAX(known->largest, measure.largest);
    known->last = measure.last;
    return index;
}

/* Gives the time of the last moment. */
static int64_t add_measures(const Addition *addition) {
    const Profile *profile = addition->profile;
    uint32_t *indexes = memory_allocate(profile->measures.count + 1, sizeof *indexes);
    for (size_t i = 0; i < profile->measures.count; i++) {
        indexes[i] = add_measure(addition, profile->measures.items[i]);
    }
    ARRAY_EACH(moment, &profile->moments)
        ARRAY_PUSH(&addition->sum->moments,
                   (Moment){shifted(addition, moment->time), moment->value,
                            indexes[moment->measure], addition->threads[moment->thread]});
    free(indexes);
    return profile->moments.count ? ARRAY_LAST(&profile->moments)->time : 0;
}

static void add_programs(const Addition *addition) {
    const StringId *strings = addition->strings;
    ARRAY_EACH(own, &addition->profile->runtimes) {
        const Runtime runtime = {strings[own->name], strings[own->version], strings[own->path]};
        ADD_IF_NEW(addition, &addition->sum->runtimes, runtime, sizeof runtime);
    }
    ARRAY_EACH(own, &addition->profile->processes) {
        Process process = *own;
        process.start = shifted(addition, process.start);
        process.command = strings[process.command];
        process.arguments = strings[process.arguments];
        ARRAY_PUSH(&addition->sum->processes, process);
    }
}

static Balance *find_balance(const Addition *addition, const Balance *own) {
    const Balance blank = {.metric = addition->strings[own->metric],
                           .source = addition->strings[own->source]};
    ARRAY_EACH(balance, &addition->sum->balances) {
        if (balance->metric == blank.metric && balance->source == blank.source) {
            return balance;
        }
    }
    ARRAY_PUSH(&addition->sum->balances, blank);
    return ARRAY_LAST(&addition->sum->balances);
}

/* The sum is judged anew, so a fault of one run among many may fall within its noise. */
static void add_balances(const Addition *addition) {
    ARRAY_EACH(own, &addition->profile->balances) {
        Balance *sum = find_balance(addition, own);
        if (own->cause && (!sum->cause || llabs(own->expected - own->measured) >
                                              llabs(sum->expected - sum->measured))) {
            sum->cause = addition->strings[own->cause];
        }
        sum->measured = plus(addition, sum->measured, own->measured);
        sum->expected = plus(addition, sum->expected, own->expected);
        sum->noise = plus(addition, sum->noise, own->noise);
        sum->is_lower_bound |= own->is_lower_bound;
    }
}

static void add_texts(const Addition *addition, StringIds *sum, const StringIds *texts) {
    ARRAY_EACH(text, texts)
        ADD_IF_NEW(addition, sum, addition->strings[*text], sizeof *text);
}

/* What the runs disagree on becomes unknown. */
static uint32_t agreed(const Addition *addition, uint32_t sum, uint32_t own) {
    return addition->merger->count == 0 || sum == own ? own : 0;
}

/* The command is the first's, and the ending is that of the first that failed. */
static void add_description(const Addition *addition) {
    const Recording *own = &addition->profile->recording;
    Recording *sum = &addition->sum->recording;
    const bool has_command = sum->command.count > 0;
    for (size_t i = 0; i < own->command.count && !has_command; i++) {
        ARRAY_PUSH(&sum->command, addition->strings[own->command.items[i]]);
    }
    add_texts(addition, &sum->warnings, &own->warnings);
    add_texts(addition, &sum->labels, &own->labels);
    if (!sum->start_time || (own->start_time && own->start_time < sum->start_time)) {
        sum->start_time = own->start_time;
    }
    if (!sum->exit_code && !sum->exit_signal) {
        sum->exit_code = own->exit_code;
        sum->exit_signal = own->exit_signal;
        sum->is_unfinished =
            !own->exit_code && !own->exit_signal && (sum->is_unfinished || own->is_unfinished);
    }
    sum->requested_rate = agreed(addition, sum->requested_rate, own->requested_rate);
    sum->attached_pid = agreed(addition, sum->attached_pid, own->attached_pid);
    sum->timer = agreed(addition, sum->timer, addition->strings[own->timer]);
    sum->directory = agreed(addition, sum->directory, addition->strings[own->directory]);
    sum->origin = agreed(addition, sum->origin, addition->strings[own->origin]);
}

static void add_figures(const Addition *addition) {
    const Recording *own = &addition->profile->recording;
    Recording *sum = &addition->sum->recording;
    sum->duration = plus(addition, sum->duration, own->duration);
    sum->cpu_time = plus(addition, sum->cpu_time, own->cpu_time);
    sum->lost_samples = plus(addition, sum->lost_samples, own->lost_samples);
    sum->recorder_time = plus(addition, sum->recorder_time, own->recorder_time);
    sum->lost_time = plus(addition, sum->lost_time, own->lost_time);
    sum->cut_samples = plus(addition, sum->cut_samples, own->cut_samples);
    sum->broken_samples = plus(addition, sum->broken_samples, own->broken_samples);
    sum->minor_faults = plus(addition, sum->minor_faults, own->minor_faults);
    sum->major_faults = plus(addition, sum->major_faults, own->major_faults);
    sum->voluntary_switches = plus(addition, sum->voluntary_switches, own->voluntary_switches);
    sum->forced_switches = plus(addition, sum->forced_switches, own->forced_switches);
    sum->queue_ratio = MAX(sum->queue_ratio, own->queue_ratio);
    sum->peak_memory = MAX(sum->peak_memory, own->peak_memory);
    sum->counted_probe_cost = MAX(sum->counted_probe_cost, own->counted_probe_cost);
    sum->timed_probe_cost = MAX(sum->timed_probe_cost, own->timed_probe_cost);
}

void merger_init(Merger *merger, Profile *sum) {
    *merger = (Merger){.builder = {.profile = sum}, .codes = INTERNER_OF(CodeId)};
}

bool merger_add(Merger *merger, const Profile *profile, Error *error) {
    Profile *sum = merger->builder.profile;
    if (merger->count > 0 && !check_metrics(sum, profile, error)) {
        return false;
    }
    Addition addition = addition_begin(merger, profile);
    int64_t end = add_measures(&addition);
    end = MAX(end, profile->recording.duration);
    ARRAY_EACH(dataset, &profile->datasets) {
        if (!counterpart(sum, profile, dataset)) {
            ARRAY_PUSH(&sum->datasets, (Dataset){.metric = addition.strings[dataset->metric],
                                                 .unit = addition.strings[dataset->unit],
                                                 .shape = dataset->shape});
        }
        const int64_t own_end = add_dataset(&addition, counterpart(sum, profile, dataset), dataset);
        end = MAX(end, own_end);
    }
    addition_add_listings(&addition);
    add_programs(&addition);
    add_description(&addition);
    add_figures(&addition);
    add_balances(&addition);
    merger->elapsed = shifted(&addition, end);
    merger->count++;
    coarsen(&merger->coarsening, sum, merger->elapsed);
    addition_free(&addition);
    return true;
}

bool merger_finish(Merger *merger, Error *error) {
    Profile *sum = merger->builder.profile;
    merger_sort_listings(sum);
    if (merger->has_other_source) {
        ARRAY_PUSH(&sum->recording.warnings,
                   profile_add_string(
                       sum, "The merged profiles have different versions of a source file. Each "
                            "line's text is the first's, and may not be what ran in the others."));
    }
    if (merger->coarsening.step && merger->elapsed) {
        OWNED_STRING warning = memory_format(
            "The merged timeline has steps of %s. Totals are exact, but --from and --to "
            "may be off by that much.",
            number_time(merger->coarsening.step).text);
        ARRAY_PUSH(&sum->recording.warnings, profile_add_string(sum, warning));
    }
    merger->has_overflowed |= merger->coarsening.has_overflowed;
    return (!merger->has_overflowed && profile_validate(sum, error)) ||
           FAIL(error, "the profiles add up to more than 63 bits can hold");
}

void merger_free(Merger *merger) {
    builder_free(&merger->builder);
    interner_free(&merger->threads);
    interner_free(&merger->codes);
    interner_free(&merger->measures);
    interner_free(&merger->facts);
}
