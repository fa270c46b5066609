#include "export/export.h"

#include "cli/reading.h"
#include "cli/values.h"

static Reading reading;

static bool parse_format(const char *text, void *writer, Error *error) {
    size_t index = 0;
    const bool is_valid = PARSE_CHOICE(text, export_formats, &index, error);
    *(SelectionWriter **)writer = export_formats[index].write;
    return is_valid;
}

static const Option export_options[] = {
    {"format", 0, "FORMAT", "one of the formats below", parse_format, &reading.write},
    {"output", 'o', "FILE", "where to write; standard output by default", parse_string,
     &reading.output},
    {0},
};

static void print_formats(void) {
    puts("\nformats:");
    for (const ExportFormat *format = export_formats; format->name; format++) {
        command_print_entry(format->name, format->description);
    }
}

static int run(char **operands, Error *error) {
    if (!reading.write) {
        return COMMAND_FAIL(error, "export needs --format; `seam export --help` lists them");
    }
    reading.input = operands[0];
    return reading_run(&reading, error);
}

const Command export_command = {
    .name = "export",
    .operands = "[FILE] --format FORMAT [OPTION...]",
    .summary = "Write a profile in another tool's format",
    .options = {export_options, filter_options},
    .max_operands = 1,
    .print_more_help = print_formats,
    .run = run,
};
