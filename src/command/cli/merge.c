#include "model/merge.h"

#include <limits.h>

#include "base/memory.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "export/export.h"
#include "formats/load/load.h"

static const char *output_path;
static const char *metric;

static const Option merge_options[] = {
    {"output", 'o', "FILE", "where to write the sum; - is standard output", parse_string,
     &output_path},
    {"metric", 0, "METRIC", "keep only this metric, for profiles that differ in the others",
     parse_string, &metric, &metric_choices},
    {0},
};

static bool keep_metric(Profile *profile, Error *error) {
    const Dataset *kept = profile_dataset(profile, metric);
    if (!kept) {
        return FAIL(error, "it has no metric \"%s\"", metric);
    }
    ARRAY_EACH(dataset, &profile->datasets) {
        if (dataset != kept) {
            dataset_free(dataset);
        }
    }
    profile->datasets.items[0] = *kept;
    profile->datasets.count = 1;
    return true;
}

static bool add_file(Merger *merger, const char *path, Error *error) {
    Profile profile;
    const bool is_added =
        reading_load(path, &profile, error) &&
        (((!metric || keep_metric(&profile, error)) && merger_add(merger, &profile, error)) ||
         FAIL(error, "cannot merge %s: %s%s", path, error->message,
              metric ? "" : "; --metric keeps only one that they share"));
    profile_free(&profile);
    return is_added;
}

static bool merge(const Strings *paths, Profile *sum, Error *error) {
    Merger merger;
    bool is_done = true;
    merger_init(&merger, sum);
    ARRAY_EACH(path, paths)
        is_done = is_done && add_file(&merger, *path, error);
    is_done = is_done && merger_finish(&merger, error);
    merger_free(&merger);
    return is_done;
}

static int run(char **operands, Error *error) {
    if (!operands[0] || !output_path) {
        return COMMAND_FAIL(error, "merge needs the profiles to add, and --output");
    }
    const ExportFormat *format = export_format_of(output_path);
    if (format && strcmp(format->name, "seam") != 0) {
        return COMMAND_FAIL(error,
                            "merge writes Seam's format, not %s; for that, pipe `seam merge "
                            "FILE... -o -` to `seam export - -o %s`",
                            format->name, output_path);
    }
    Strings paths = {0};
    Profile sum;
    profile_init(&sum);
    const bool is_done = operands_check_binary(output_path, "seam", error) &&
                         operands_expand_all(operands, &paths, error) &&
                         operands_check_output(output_path, paths.items, paths.count, error) &&
                         merge(&paths, &sum, error) && profile_save(&sum, output_path, error);
    profile_free(&sum);
    strings_free(&paths);
    return is_done ? EXIT_SUCCESS : EXIT_ERROR;
}

static const Term examples[] = {
    {"seam merge host-*.seam -o fleet.seam", "one profile of several machines"},
    {"seam merge runs/ -o - | seam export - -o all.svg",
     "a flame graph of a directory of profiles"},
    {0},
};

const Command merge_command = {
    .name = "merge",
    .operands = "FILE... -o OUTPUT [OPTION...]",
    .summary = "Add profiles from several runs or machines into one",
    .description = "A FILE may be in any format that Seam reads, and a directory stands for the "
                   "files in it. The sum is in Seam's format.",
    .examples = examples,
    .options = {merge_options},
    .max_operands = INT_MAX,
    .run = run,
};
