#include "export/export.h"

#include "analysis/estimate.h"
#include "base/memory.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "export/pprof.h"

static Reading reading;
static unsigned named_format;
static bool is_format_named;
static const ExportFormat *format;
static int64_t max_samples;
static bool is_quiet;
static char *omissions;
static bool is_estimate;
static bool has_joined_calls;

static bool parse_max_samples(const char *text, void *count, Error *error) {
    return parse_integer(text, PPROF_LEAST_LIMIT, INT32_MAX, count, error);
}

static char *describe_format(const void *row) {
    const ExportFormat *described = row;
    return memory_format("%s (%s)", described->description, described->patterns[0]);
}

static const Option export_options[] = {
    {"format", 0, "FORMAT", "one of the formats below; by default as the output is named", NULL,
     &named_format, CHOICES(export_formats, .title = "formats", .describe = describe_format),
     &is_format_named},
    {"output", 'o', "FILE", "where to write; standard output by default", parse_string,
     &reading.output},
    {"max-samples", 0, "N", "for pprof: join the smallest calls, to write at most N samples",
     parse_max_samples, &max_samples},
    {"quiet", 'q', NULL, "do not say what the format leaves out", parse_flag, &is_quiet},
    {0},
};

static void write_export(const Selection *selection, FILE *stream) {
    if (max_samples) {
        has_joined_calls =
            pprof_write(selection, &(PprofOptions){.max_samples = max_samples}, stream);
    } else {
        format->write(selection, stream);
    }
    is_estimate =
        selection_is_estimate(selection) && !(reading.takes_graph && selection->graph.nodes);
    omissions = is_quiet ? NULL : export_omissions(format, selection);
}

static bool choose_format(Error *error) {
    const bool is_to_file = reading.output && strcmp(reading.output, "-") != 0;
    format = is_format_named ? &export_formats[named_format]
             : is_to_file    ? export_format_of(reading.output)
                             : NULL;
    if (!format && is_to_file) {
        return FAIL(error,
                    "the name %s implies no one format, so export needs --format; `seam export "
                    "--help` lists them",
                    reading.output);
    }
    if (!format) {
        return FAIL(error, "export needs --format; `seam export --help` lists them");
    }
    if (max_samples && format->write != export_pprof) {
        return FAIL(error, "--max-samples is only for pprof, not %s", format->name);
    }
    return !format->is_binary || operands_check_binary(reading.output, format->name, error);
}

static int run(char **operands, Error *error) {
    if (!choose_format(error)) {
        return EXIT_ERROR;
    }
    reading.input = operands[0];
    reading.write = write_export;
    reading.takes_graph = format->contents & CONTENT_GRAPH;
    const int status = reading_run(&reading, error);
    if (status == EXIT_SUCCESS && omissions && omissions[0]) {
        command_say("%s leaves out %s", format->name, omissions);
    }
    if (status == EXIT_SUCCESS && is_estimate && !is_quiet) {
        command_say(ESTIMATE_NOTICE);
    }
    if (status == EXIT_SUCCESS && has_joined_calls && !is_quiet) {
        command_say("to fit --max-samples, the smallest calls are joined as (smaller calls), so a "
                    "function's total may be too low");
    }
    free(omissions);
    return status;
}

static const Term examples[] = {
    {"seam export -o flame.svg", "a flame graph of profile.seam"},
    {"seam export run.seam --format folded --metric wall",
     "stacks for other tools, on standard output"},
    {0},
};

const Command export_command = {
    .name = "export",
    .operands = "[FILE] --format FORMAT [OPTION...]\n[FILE] -o OUTPUT [OPTION...]",
    .summary = "Write a profile in another tool's format",
    .description = READING_HELP,
    .examples = examples,
    .options = {export_options, filter_options},
    .max_operands = 1,
    .run = run,
};
