#include "diff/diff.h"

#include <limits.h>

#include "base/file.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/runs.h"
#include "cli/values.h"

enum { EXIT_GATE = 1 };

#define SEPARATOR "vs"
#define OPERANDS "BASE NEW, or BASE... " SEPARATOR " NEW..."

typedef struct Format {
    const char *name;
    DiffWriter *write;
} Format;

static const Format formats[] = {
    {"text", diff_write_text}, {"json", diff_write_json}, {"markdown", diff_write_markdown}, {0}};

static const struct {
    const char *name;
    SortKey key;
} sort_keys[] = {{"self", SORT_SELF}, {"total", SORT_TOTAL}, {"calls", SORT_CALLS}, {0}};

static const Term views[] = {
    [GROUPING_FUNCTIONS] = {"functions", "each function; the default"},
    [GROUPING_MINE] = {"mine", "each line of your code, with all that it calls in others'"},
    [GROUPING_PACKAGES] = {"packages", "your code, libraries and standard modules"},
    {0},
};

static Grouping view;
static Diff diff;
static unsigned sort;
static unsigned format;
static bool has_format;
static const char *output_path = "-";

static const Option diff_options[] = {
    {"view", 0, "VIEW", "what to compare: one of the views below", NULL, &view,
     CHOICES(views, .title = "views", .describe = term_describe)},
    {"fail-above", 0, "PERCENT",
     "exit with 1 if the whole, or a large function, has surely grown by more than this, such as "
     "5%",
     parse_percent, &diff.gate.threshold, .is_given = &diff.has_gate},
    {"shares", 0, NULL, "compare shares of the whole, for runs of unequal length", parse_flag,
     &diff.by_shares},
    {"format", 0, "FORMAT",
     "text, json or markdown; by default as the output is named, or else text", NULL, &format,
     CHOICES(formats), &has_format},
    {"output", 'o', "FILE", "where to write; standard output by default", parse_string,
     &output_path},
    {"top", 0, "N", "show N rows; 0 shows all", parse_rows, &diff.top, .is_given = &diff.has_top},
    {"sort", 0, "KEY", "self (the default), total or calls", NULL, &sort, CHOICES(sort_keys)},
    {0},
};

static bool list_runs(char **operands, Runs *runs, Error *error) {
    size_t count = 0;
    size_t separator = SIZE_MAX;
    for (; operands[count]; count++) {
        separator =
            separator == SIZE_MAX && strcmp(operands[count], SEPARATOR) == 0 ? count : separator;
    }
    if (separator == SIZE_MAX ? count != 2 : separator == 0 || separator == count - 1) {
        return FAIL(error, "diff needs " OPERANDS);
    }
    for (size_t i = 0; i < count; i++) {
        if (i != separator && !operands_expand(operands[i], &runs->paths, error)) {
            return false;
        }
        runs->base_count =
            i < (separator == SIZE_MAX ? 1 : separator) ? runs->paths.count : runs->base_count;
    }
    return true;
}

static int compare(const Runs *runs, Error *error) {
    Output output;
    if (!output_open(&output, output_path, error)) {
        return EXIT_ERROR;
    }
    diff.paths = runs->paths.items;
    comparison_init(&diff.comparison, runs->selections, runs->base_count, runs->paths.count,
                    diff.by_shares, view);
    if (diff.has_gate) {
        diff.gate = comparison_gate(&diff.comparison, diff.gate.threshold);
    }
    formats[format].write(&diff, output.stream);
    comparison_free(&diff.comparison);
    if (!output_close(&output, error)) {
        return EXIT_ERROR;
    }
    if (diff.gate.trips && strcmp(output_path, "-") != 0) {
        error_format(error, "the gate has tripped; %s says why", output_path);
    }
    return diff.gate.trips ? EXIT_GATE : EXIT_SUCCESS;
}

static int run(char **operands, Error *error) {
    diff.sort = sort_keys[sort].key;
    if (view != GROUPING_FUNCTIONS && diff.sort == SORT_CALLS) {
        return COMMAND_FAIL(error, "--sort calls needs --view functions; try --metric calls");
    }
    Runs runs = {0};
    Filter filter;
    const bool is_ready =
        reading_filter(true, &filter, error) &&
        (has_format || operands_imply_format(output_path, CHOICES(formats), &format, error)) &&
        list_runs(operands, &runs, error) &&
        operands_check_output(output_path, runs.paths.items, runs.paths.count, error) &&
        runs_load(&runs, filter, view != GROUPING_FUNCTIONS, error);
    const int status = is_ready ? compare(&runs, error) : EXIT_ERROR;
    runs_free(&runs);
    return status;
}

static const Term examples[] = {
    {"seam diff old.seam new.seam", "what has changed, by layer and function"},
    {"seam diff old.seam new.seam --view mine", "which of your lines have changed"},
    {"seam diff base/ new/ --fail-above 5%", "a gate for CI, on several runs a side"},
    {"seam diff base-*.seam vs new-*.seam -o diff.md", "a table for a pull request"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .operands = "BASE NEW [OPTION...]\nBASE... " SEPARATOR " NEW... [OPTION...]",
    .summary = "Show what got slower or faster, apart from noise",
    .description = "BASE and NEW are profiles, in any format that Seam reads. For several runs a "
                   "side, which also measures their noise, give directories, or put `" SEPARATOR
                   "` between two lists of files.",
    .examples = examples,
    .options = {diff_options, filter_options},
    .max_operands = INT_MAX,
    .run = run,
};
