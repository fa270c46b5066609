#include "cli/reading.h"

#include <errno.h>
#include <unistd.h>

#include "adapters.h"
#include "analysis/estimate.h"
#include "analysis/window.h"
#include "assemble/library_file.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/progress.h"
#include "cli/operands.h"
#include "cli/values.h"
#include "formats/load/load.h"
#include "naming/bare_addresses.h"

static Filter filter = {.adapters = built_adapters};

static const Term metric_terms[] = {
    {"cpu", "sampled CPU time"},
    {"wall", "sampled elapsed time, with waits (record --clock wall)"},
    {"task", "each async task's elapsed time (record --clock wall)"},
    {"samples", "the number of samples"},
    {"time", "the exact elapsed time of timed scopes"},
    {"calls", "exact numbers of calls (record --calls, or scopes)"},
    {"volume", "what scopes have reported with seam_volume"},
    {"alloc", "bytes allocated (record --alloc)"},
    {"live", "of those, the bytes still live at the end"},
    {"peak", "of those, the bytes live at the peak"},
    {"alloc_objects", "blocks allocated"},
    {"live_objects", "of those, the blocks still live at the end"},
    {0},
};

const Choices metric_choices = {metric_terms, sizeof(Term), "metrics", term_describe};

static const Term layer_terms[LAYER_COUNT + 1] = {
    [SEAM_LAYER_SCRIPT] = {"script", "interpreting scripts"},
    [SEAM_LAYER_JIT] = {"jit", "code generated or loaded at run time"},
    [SEAM_LAYER_RUNTIME] = {"runtime", "the VM's own C: builtins and helpers"},
    [SEAM_LAYER_GC] = {"gc", "the garbage collector"},
    [SEAM_LAYER_COMPILER] = {"compiler", "compiling scripts"},
    [SEAM_LAYER_NATIVE] = {"native", "all other user-space code"},
    [SEAM_LAYER_KERNEL] = {"kernel", "system calls and faults"},
    [SEAM_LAYER_WAIT] = {"wait", "being blocked; on the wall clock only"},
};

static bool parse_layers(const char *text, void *layers, Error *error) {
    OWNED_STRING copy = memory_format("%s", text);
    for (char *rest = copy; rest;) {
        unsigned layer = 0;
        if (!parse_choice(strsep(&rest, ","), CHOICES(layer_terms), &layer, error)) {
            return false;
        }
        *(unsigned *)layers |= 1U << layer;
    }
    return true;
}

static bool parse_end(const char *text, void *end, Error *error) {
    return parse_time(text, end, error) &&
           (*(int64_t *)end > 0 || FAIL(error, "it must be after the start"));
}

const Option filter_options[] = {
    {"metric", 0, "METRIC", "one of the metrics below, or an imported file's own", parse_string,
     &filter.metric, &metric_choices},
    {"vm", 0, NULL, "show the VM's own frames, and the kernel's", parse_flag,
     &filter.with_internal},
    {"no-inline", 0, NULL, "fold inlined C and C++ functions into their callers", parse_flag,
     &filter.without_inlined},
    {"mine", 0, "PATTERN", "take these files, or this package, to be your code", parse_string,
     &filter.mine},
    {"function", 0, "PATTERN", "list only these functions (a name, or a regular expression)",
     parse_string, &filter.function},
    {"file", 0, "PATTERN", "list only the functions in these files", parse_string, &filter.file},
    {"package", 0, "PATTERN", "list only the functions in these packages", parse_string,
     &filter.package},
    {"focus", 0, "PATTERN", "keep the samples that have such a function on the stack", parse_string,
     &filter.focus},
    {"exclude", 0, "PATTERN", "drop the samples that have such a function on the stack",
     parse_string, &filter.exclude},
    {"layer", 0, "LAYER,...", "keep the samples in these layers", parse_layers, &filter.layers,
     CHOICES(layer_terms, .title = "layers", .describe = term_describe, .is_list = true)},
    {"thread", 0, "PATTERN", "keep the threads with this name or id; main is the main thread",
     parse_string, &filter.thread},
    {"from", 0, "TIME", "keep the samples from this time on, such as 1.5s", parse_time,
     &filter.from},
    {"to", 0, "TIME", "keep the samples before this time", parse_end, &filter.to},
    {0},
};

static bool read_saved(const Bytes *contents, Profile *profile, Error *error) {
    return library_file_read(contents, built_adapters, profile, error);
}

static bool load(const char *path, const Reading *reading, Profile *profile, Error *error) {
    const char *metric = filter.metric ? filter.metric : "";
    const Needs needs = {reading->has_one_metric ? metric : NULL,
                         filter_is_empty(&filter) ? reading->dearest_lines : 0};
    profile_init(profile);
    if (operands_is_directory(path)) {
        return FAIL(error, "cannot read %s: %s; `seam merge` makes one profile of those in it",
                    path, strerror(EISDIR));
    }
    if (!profile_load(path, &(ProfileReader){library_file_recognize, read_saved}, needs, profile,
                      error)) {
        return false;
    }
    progress_step("analyzing", 0);
    if (profile->recording.origin) {
        bare_addresses_name(profile, path);
    }
    if (!reading->takes_graph || filter_needs_stacks(&filter)) {
        estimate_stacks(profile);
    }
    return window_prepare(profile, filter.from, filter.to, error);
}

bool reading_load(const char *path, Profile *profile, Error *error) {
    progress_begin();
    const bool is_loaded = load(path, &(Reading){.takes_graph = true}, profile, error);
    progress_end();
    return is_loaded;
}

bool reading_filter(bool lists_functions, Filter *result, Error *error) {
    if (filter.to && filter.to <= filter.from) {
        return FAIL(error, "--to must be after --from");
    }
    if (filter.function && !lists_functions) {
        if (filter.focus) {
            return FAIL(error, "here --function means the same as --focus: give one of them");
        }
        filter.focus = filter.function;
    }
    filter.keeps_listed = (filter.file || filter.package) && !lists_functions;
    *result = filter;
    return true;
}

char *reading_input(char *operand, Error *error) {
    if (!operand && access(DEFAULT_PROFILE, F_OK) != 0) {
        error_format(error,
                     "cannot read " DEFAULT_PROFILE
                     ": %s; name a profile, or make one with `seam record -- COMMAND...`",
                     strerror(errno));
        return NULL;
    }
    return operand ? operand : DEFAULT_PROFILE;
}

static bool write_selection(const Profile *profile, const Filter *chosen, const Reading *reading,
                            Error *error) {
    Selection selection;
    Output output;
    bool is_done = selection_init(&selection, profile, chosen, error) &&
                   output_open(&output, reading->output ? reading->output : "-", error);
    if (is_done) {
        progress_step("writing", 0);
        if (!output.temporary) { /* the output may be on its way to the same terminal */
            progress_end();
        }
        reading->write(&selection, output.stream);
        is_done = output_close(&output, error);
    }
    selection_free(&selection);
    return is_done;
}

int reading_run(const Reading *reading, Error *error) {
    Filter chosen;
    char *input = reading_input(reading->input, error);
    if (!input || !reading_filter(reading->lists_functions, &chosen, error) ||
        !operands_check_output(reading->output, &input, 1, error)) {
        return EXIT_ERROR;
    }
    Profile profile;
    progress_begin();
    const bool is_done =
        load(input, reading, &profile, error) && write_selection(&profile, &chosen, reading, error);
    progress_end();
    profile_free(&profile);
    return is_done ? EXIT_SUCCESS : EXIT_ERROR;
}
