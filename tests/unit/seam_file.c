#include "formats/store/seam_file.h"

#include "export/export.h"
#include "formats/store/columns.h"
#include "report/report.h"
#include "sketch.h"
#include "unit.h"

#define STRING() (1 + random_below(seed, interner_count(&profile->strings)))
#define NUMBER() random_below(seed, UINT32_MAX)
#define LAYER() random_below(seed, LAYER_COUNT)

static void add_random_code(Profile *profile, uint64_t *seed) {
    ARRAY_PUSH(&profile->codes, (Code){NUMBER(), 8, 1, 1, STRING()});
    bytes_append(&profile->machine_code, "\x90\x90\x90\xc3", 4);
    ARRAY_PUSH(&profile->code_excerpts, (CodeExcerpt){1, 2, 3, 1});
    ARRAY_PUSH(&profile->code_places, (CodeOrigin){1, 2, 3, STRING(), NUMBER(), NUMBER()});
    ARRAY_PUSH(&profile->code_targets, (CodeTarget){1, 3, STRING()});
    ARRAY_PUSH(&profile->instructions, (Instruction){2, NUMBER(), NUMBER(), STRING(), STRING()});
    for (size_t i = 1; i < profile->functions.count; i++) {
        profile->functions.items[i] = (Function){.address = 0 - (uint64_t)NUMBER(),
                                                 .name = STRING(),
                                                 .prefix = STRING(),
                                                 .separator = STRING(),
                                                 .signature = STRING(),
                                                 .file = STRING(),
                                                 .line = NUMBER(),
                                                 .last_line = NUMBER(),
                                                 .variant = NUMBER(),
                                                 .module = 1,
                                                 .layer = LAYER()};
    }
    for (size_t i = 1; i < profile->locations.count; i++) {
        profile->locations.items[i] = (Location){.address = (uint64_t)NUMBER() << 32,
                                                 .function = i,
                                                 .file = STRING(),
                                                 .line = NUMBER(),
                                                 .bytecode = NUMBER(),
                                                 .layer = LAYER(),
                                                 .code = random_below(seed, 2),
                                                 .is_inlined = random_below(seed, 2),
                                                 .is_internal = random_below(seed, 2)};
    }
}

static void add_random_run(Profile *profile, uint64_t *seed) {
    Recording *recording = &profile->recording;
    int64_t *numbers[] = {&recording->start_time,
                          &recording->duration,
                          &recording->cpu_time,
                          &recording->lost_samples,
                          &recording->lost_time,
                          &recording->cut_samples,
                          &recording->broken_samples,
                          &recording->counted_probe_cost,
                          &recording->timed_probe_cost,
                          &recording->is_unfinished,
                          &recording->machine,
                          &recording->peak_memory,
                          &recording->minor_faults,
                          &recording->major_faults,
                          &recording->voluntary_switches,
                          &recording->forced_switches};
    *recording = (Recording){.exit_code = 1,
                             .exit_signal = 2,
                             .requested_rate = NUMBER(),
                             .timer = STRING(),
                             .origin = random_below(seed, 2)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        *numbers[i] = NUMBER();
    }
    ARRAY_PUSH(&recording->command, STRING());
    ARRAY_PUSH(&recording->labels, STRING());
    ARRAY_PUSH(&recording->warnings, STRING());
    ARRAY_PUSH(&profile->runtimes, (Runtime){STRING(), STRING(), STRING()});
    ARRAY_PUSH(&profile->processes,
               (Process){NUMBER(), NUMBER(), NUMBER(), NUMBER(), NUMBER(), STRING(), STRING()});
    ARRAY_PUSH(&profile->balances, (Balance){NUMBER(), NUMBER(), NUMBER(), STRING(), STRING(),
                                             STRING(), random_below(seed, 2)});
    ARRAY_PUSH(&profile->measures, (Measure){STRING(), SEAM_MEASURE_PHASE, LAYER(), 1,
                                             -(int64_t)NUMBER(), NUMBER(), NUMBER(), NUMBER()});
    ARRAY_PUSH(&profile->moments, (Moment){NUMBER(), NUMBER(), 0, 1});
}

/* Gives every field of every table a value of its own. */
static void make_random_profile(Profile *profile, uint64_t *seed) {
    profile_from_sketch(profile,
                        (Sketch[]){{"main|f|g", 7}, {"main|h", INT64_MAX / 2}, {"t|f|f", 1}, {0}});
    Dataset *dataset = &profile->datasets.items[0];
    ARRAY_PUSH(&profile->modules, (Module){.path = STRING(), .build_id = STRING()});
    ARRAY_PUSH(&profile->source, (SourceLine){STRING(), NUMBER(), STRING()});
    profile->threads.items[1] = (ProfileThread){NUMBER(), NUMBER(), STRING(), STRING()};
    add_random_code(profile, seed);
    add_random_run(profile, seed);
    ARRAY_EACH(entry, &dataset->entries)
        entry->time = NUMBER();
    dataset->shape = random_below(seed, SHAPE_COUNT);
    if (dataset->shape != SHAPE_STACKS) {
        ARRAY_PUSH(&dataset->edges, (Edge){NUMBER(), NUMBER(), 1, 2, 3});
    }
}

static Bytes write_file(const Profile *profile) {
    Bytes file = {0};
    FILE *stream = open_memstream(&file.items, &file.count);
    seam_file_write(profile, stream);
    fclose(stream);
    return file;
}

#define ASSERT_SAME_BYTES(left, right, table, start, last)                          \
    assert_int_equal((left)->table.count, (right)->table.count);                    \
    for (size_t i = 0; i < (left)->table.count; i++)                                \
    assert_memory_equal((const char *)&(left)->table.items[i] + (start),            \
                        (const char *)&(right)->table.items[i] + (start),           \
                        (size_t)((const char *)(&(left)->table.items[i].last + 1) - \
                                 (const char *)&(left)->table.items[i]) -           \
                            (start))

/* Up to `last`, as padding may follow it. */
#define ASSERT_SAME_ROWS(left, right, table, last) ASSERT_SAME_BYTES(left, right, table, 0, last)

static void assert_same_code(const Profile *written, const Profile *read) {
    ASSERT_SAME_ROWS(written, read, modules, build_id);
    ASSERT_SAME_ROWS(written, read, functions, layer);
    ASSERT_SAME_ROWS(written, read, locations, is_internal);
    ASSERT_SAME_ROWS(written, read, source, text);
    ASSERT_SAME_ROWS(written, read, codes, tier);
    ASSERT_SAME_ROWS(written, read, code_excerpts, start);
    ASSERT_SAME_ROWS(written, read, code_places, bytecode);
    ASSERT_SAME_ROWS(written, read, code_targets, name);
    ASSERT_SAME_ROWS(written, read, instructions, operands);
    assert_string_equal(written->machine_code.items, read->machine_code.items);
}

static void assert_same_run(const Profile *written, const Profile *read) {
    ASSERT_SAME_ROWS(written, read, stacks, location);
    ASSERT_SAME_ROWS(written, read, threads, kernel_name);
    ASSERT_SAME_ROWS(written, read, measures, layer);
    ASSERT_SAME_BYTES(written, read, measures, offsetof(Measure, count), last);
    ASSERT_SAME_ROWS(written, read, moments, thread);
    ASSERT_SAME_ROWS(written, read, runtimes, path);
    ASSERT_SAME_ROWS(written, read, processes, command);
    ASSERT_SAME_ROWS(written, read, balances, is_lower_bound);
    ASSERT_SAME_ROWS(written, read, datasets, shape);
    ASSERT_SAME_ROWS(written->datasets.items, read->datasets.items, entries, samples);
    ASSERT_SAME_ROWS(written->datasets.items, read->datasets.items, edges, callee);
    assert_int_equal(*written->recording.command.items, *read->recording.command.items);
    assert_int_equal(*written->recording.labels.items, *read->recording.labels.items);
    assert_int_equal(*written->recording.warnings.items, *read->recording.warnings.items);
    assert_memory_equal(&written->recording.start_time, &read->recording.start_time,
                        sizeof(Recording) - offsetof(Recording, start_time));
}

static void assert_same_strings(const Profile *written, const Profile *read) {
    assert_int_equal(interner_count(&written->strings), interner_count(&read->strings));
    INTERNER_EACH(id, &written->strings)
        assert_string_equal(profile_string(written, id), profile_string(read, id));
}

_Static_assert(sizeof(Profile) == sizeof(Interner) + 18 * sizeof(Bytes) + sizeof(Recording),
               "a new table needs random rows and a comparison here");

TEST(a_profile_comes_back_as_it_was_written) {
    for (uint64_t seed = 1, round = 0; round < 100; round++) {
        Profile written;
        Profile read;
        Error error;
        make_random_profile(&written, &seed);
        profile_init(&read);
        Bytes file = write_file(&written);
        assert_true(seam_file_read(&file, &read, &error));
        assert_same_strings(&written, &read);
        assert_same_code(&written, &read);
        assert_same_run(&written, &read);
        ARRAY_FREE(&file);
        profile_free(&written);
        profile_free(&read);
    }
}

static void use_in_every_way(const Profile *profile, FILE *sink) {
    Selection selection;
    Error error;
    assert_true(selection_init(&selection, profile, &(Filter){0}, &error));
    for (const View *view = report_views; view->name; view++) {
        for (ReportFormat format = REPORT_TEXT; format <= REPORT_CSV; format++) {
            report_write(&selection, &(ReportOptions){.view = view, .format = format}, sink);
        }
    }
    for (const ExportFormat *format = export_formats; format->name; format++) {
        format->write(&selection, sink);
    }
    selection_free(&selection);
}

/* The checksum catches accidents. This is for a file that some other program wrote wrongly. */
TEST(contents_that_pass_validation_are_safe_to_report) {
    FILE *sink = fopen("/dev/null", "w");
    int accepted = 0;
    for (uint64_t seed = 1, round = 0; round < 3000; round++) {
        Profile profile;
        Error error;
        make_random_profile(&profile, &seed);
        Bytes encoded = columns_encode(&profile);
        profile_free(&profile);
        for (int i = 0; i < 2; i++) {
            encoded.items[random_below(&seed, encoded.count)] =
                (char)random_below(&seed, round % 2 ? 256 : 8);
        }
        profile_init(&profile);
        if (columns_decode(&encoded, &profile, &error) && profile_validate(&profile, &error)) {
            use_in_every_way(&profile, sink);
            accepted++;
        }
        ARRAY_FREE(&encoded);
        profile_free(&profile);
    }
    assert_in_range(accepted, 50, 2900);
    fclose(sink);
}

TEST(a_stack_past_the_depth_limit_is_refused) {
    Profile profile;
    Error error;
    profile_from_sketch(&profile, (Sketch[]){{"f", 1}, {0}});
    for (StackId parent = 1; parent < PROFILE_MAX_DEPTH; parent++) {
        ARRAY_PUSH(&profile.stacks, (Stack){parent, 1});
    }
    assert_true(profile_validate(&profile, &error));
    ARRAY_PUSH(&profile.stacks, (Stack){PROFILE_MAX_DEPTH, 1});
    assert_false(profile_validate(&profile, &error));
    assert_non_null(strstr(error.message, "limit of 16384"));
    profile_free(&profile);
}

TEST(rows_that_are_all_zero_are_kept) {
    Profile written;
    Profile read;
    Error error;
    profile_from_sketch(&written, (Sketch[]){{"f", 1}, {0}});
    written.threads.items[1] = (ProfileThread){0};
    profile_init(&read);
    Bytes file = write_file(&written);
    assert_true(seam_file_read(&file, &read, &error));
    assert_int_equal(read.threads.count, written.threads.count);
    ARRAY_FREE(&file);
    profile_free(&written);
    profile_free(&read);
}

RUN_TESTS(T(rows_that_are_all_zero_are_kept), T(a_profile_comes_back_as_it_was_written),
          T(contents_that_pass_validation_are_safe_to_report),
          T(a_stack_past_the_depth_limit_is_refused))
