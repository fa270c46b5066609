#include "cli/report.h"

#include <ctype.h>
#include <errno.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/values.h"

static ReportOptions options;
static unsigned chosen_view;

static const char *const formats[] = {
    [REPORT_TEXT] = "text", [REPORT_JSON] = "json", [REPORT_CSV] = "csv", NULL};
static unsigned chosen_format;
static bool has_format;
static const char *output_path = "-";

static const char *const sort_keys[] = {[SORT_SELF] = "self",
                                        [SORT_TOTAL] = "total",
                                        [SORT_NAME] = "name",
                                        [SORT_FILE] = "file",
                                        [SORT_CALLS] = "calls",
                                        [SORT_VOLUME] = "volume",
                                        NULL};

static char *describe_view(const void *view) {
    return memory_format("%s", ((const View *)view)->description);
}

/* Returns where the number ends, or NULL if there is none. */
static const char *read_number(const char *text, int base, uint64_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, base);
    return isxdigit((unsigned char)text[0]) && end > text && !errno ? end : NULL;
}

static bool parse_range(const char *text, void *addresses, Error *error) {
    AddressOptions *range = addresses;
    const char *middle = read_number(text, 16, &range->start);
    const char *end = middle && *middle == '-' ? read_number(middle + 1, 16, &range->end) : NULL;
    if (!end || *end) {
        return FAIL(error, "\"%s\" is not two addresses such as 0x1a000-0x1b000", text);
    }
    return range->end > range->start || FAIL(error, "its end must be after its start");
}

static bool parse_bucket(const char *text, void *size, Error *error) {
    const char *end = read_number(text, strncmp(text, "0x", 2) == 0 ? 16 : 10, size);
    return (end && !*end && *(uint64_t *)size > 0 && *(uint64_t *)size <= INT64_MAX) ||
           FAIL(error, "\"%s\" is not a number of bytes such as 16 or 0x1000", text);
}

static const Option report_options[] = {
    {"view", 0, "VIEW", "one of the views below; the summary by default", NULL, &chosen_view,
     CHOICES(report_views, .title = "views", .describe = describe_view)},
    {"top", 0, "N", "show N rows; 0 shows all", parse_rows, &options.top,
     .is_given = &options.has_top},
    {"sort", 0, "KEY", "self, total, name, file, calls or volume", NULL, &options.sort,
     CHOICES(sort_keys), &options.has_sort},
    {"details", 0, NULL, "list each run in the processes view, and hot bytecode in the vm view",
     parse_flag, &options.has_details},
    {"range", 0, "START-END", "in the addresses view, keep these hexadecimal addresses",
     parse_range, &options.addresses},
    {"bucket", 0, "BYTES", "in the addresses view, the size of a row", parse_bucket,
     &options.addresses.bucket_size},
    {0},
};

const Option report_output_options[] = {
    {"format", 0, "FORMAT", "text, json or csv; by default as the output is named, or else text",
     NULL, &chosen_format, CHOICES(formats), &has_format},
    {"output", 'o', "FILE", "where to write; standard output by default", parse_string,
     &output_path},
    {0},
};

const char *report_output(ReportFormat *format, Error *error) {
    const bool is_known =
        has_format || operands_imply_format(output_path, CHOICES(formats), &chosen_format, error);
    *format = (ReportFormat)chosen_format;
    return is_known ? output_path : NULL;
}

static void write_report(const Selection *selection, FILE *stream) {
    report_write(selection, &options, stream);
}

static int run(char **operands, Error *error) {
    options.view = &report_views[chosen_view];
    if (options.has_details && strcmp(options.view->name, "vm") != 0 &&
        options.view->build != view_processes) {
        return COMMAND_FAIL(error, "--details needs --view vm or --view processes");
    }
    if ((options.addresses.end || options.addresses.bucket_size) &&
        options.view->build != view_addresses) {
        return COMMAND_FAIL(error, "--range and --bucket need --view addresses");
    }
    const char *output = report_output(&options.format, error);
    if (!output) {
        return EXIT_ERROR;
    }
    options.path = operands[0] && !file_is_same(operands[0], DEFAULT_PROFILE) ? operands[0] : NULL;
    return reading_run(&(Reading){.input = operands[0],
                                  .output = output,
                                  .lists_functions = options.view->lists_functions,
                                  .has_one_metric = true,
                                  .dearest_lines = report_lines_needed(&options),
                                  .takes_graph = options.view->build != view_tree &&
                                                 options.view->build != view_mine &&
                                                 options.view->build != view_packages,
                                  .write = write_report},
                       error);
}

static const Term examples[] = {
    {"seam report --view mine", "which of your lines to change"},
    {"seam report --view tree", "the call tree of profile.seam"},
    {"seam report run.seam --view callers --function parse", "what calls parse, and what it calls"},
    {"seam report --layer gc --view mine", "the lines that set off garbage collections"},
    {"seam report --format json", "every function, for a program to read"},
    {0},
};

const Command report_command = {
    .name = "report",
    .operands = "[FILE] [OPTION...]",
    .summary = "Show where the time in a profile went",
    .description = "A function's self time is in the function itself, and its total adds what it "
                   "calls. A PATTERN is a name if anything has that name, and otherwise a regular "
                   "expression.\n" READING_HELP,
    .examples = examples,
    .options = {report_options, report_output_options, filter_options},
    .max_operands = 1,
    .run = run,
};
