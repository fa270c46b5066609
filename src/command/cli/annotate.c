#include "annotate/annotate.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/report.h"
#include "cli/values.h"

static AnnotateOptions options;

static bool parse_context(const char *text, void *rows, Error *error) {
    *(size_t *)rows = SIZE_MAX;
    return strcmp(text, "all") == 0 || parse_count(text, rows, error);
}

static const Option annotate_options[] = {
    {"level", 0, "LEVEL", "source, bytecode or asm; by default the first that there is", NULL,
     &options.level, CHOICES(level_names), &options.has_level},
    {"top", 0, "N", "show N functions or compilations; 0 shows all", parse_rows, &options.top,
     .is_given = &options.has_top},
    {"context", 0, "N", "show N rows around each that has a cost; `all` shows all", parse_context,
     &options.context, .is_given = &options.has_context},
    {0},
};

/* Whoever names one of the VM's own functions wants to see it, so that needs no --vm. */
static bool select_function(Selection *selection, const Profile *profile, Filter *filter,
                            Error *error) {
    if (selection_init(selection, profile, filter, error)) {
        return true;
    }
    selection_free(selection);
    *error = (Error){0};
    filter->with_internal = true;
    return selection_init(selection, profile, filter, error);
}

/* An output is replaced only once it is known that there is something to show. */
static bool write_annotation(const Selection *selection, const char *path, Error *error) {
    char *text = NULL;
    size_t size = 0;
    Output output;
    if (strcmp(path, "-") == 0) {
        return annotate_write(selection, &options, stdout, error);
    }
    FILE *memory = memory_checked(open_memstream(&text, &size));
    bool is_done = annotate_write(selection, &options, memory, error);
    fclose(memory);
    if (is_done && (is_done = output_open(&output, path, error))) {
        fwrite(text, 1, size, output.stream);
        is_done = output_close(&output, error);
    }
    free(text);
    return is_done;
}

static bool is_profile(const char *word) {
    return fnmatch("*.seam", word, 0) == 0 && access(word, F_OK) == 0;
}

static int run(char **operands, Error *error) {
    Filter filter;
    if (!reading_filter(true, &filter, error)) {
        return EXIT_ERROR;
    }
    const size_t count = !operands[0] ? 0 : !operands[1] ? 1 : 2;
    if (filter.function ? count == 2 : count == 0 || !operands[count - 1][0]) {
        return COMMAND_FAIL(error, "name one function; usage: seam annotate [FILE] FUNCTION");
    }
    if (count == 1 && !filter.function && is_profile(operands[0])) {
        return COMMAND_FAIL(error, "name a function too: seam annotate %s FUNCTION", operands[0]);
    }
    if (count == 2 && is_profile(operands[1]) && access(operands[0], F_OK) != 0) {
        return COMMAND_FAIL(error, "the file comes first: seam annotate %s FUNCTION", operands[1]);
    }
    char *input = reading_input(count > !filter.function ? operands[0] : NULL, error);
    const char *output = report_output(&options.format, error);
    if (!input || !output || !operands_check_output(output, &input, 1, error)) {
        return EXIT_ERROR;
    }
    filter.function = filter.function ? filter.function : operands[count - 1];
    Profile profile;
    bool is_done = reading_load(input, &profile, error);
    if (is_done) {
        Selection selection;
        is_done = select_function(&selection, &profile, &filter, error) &&
                  write_annotation(&selection, output, error);
        selection_free(&selection);
    }
    profile_free(&profile);
    return is_done ? EXIT_SUCCESS : EXIT_ERROR;
}

static const Term examples[] = {
    {"seam annotate parse", "the cost of each line of parse, in profile.seam"},
    {"seam annotate run.seam parse --level asm", "the cost of each machine instruction"},
    {0},
};

const Command annotate_command = {
    .name = "annotate",
    .operands = "[FILE] FUNCTION [OPTION...]",
    .summary = "Show a function's cost beside its source, bytecode or machine code",
    .description =
        "FUNCTION is a name as `seam report` shows it, or a regular expression.\n" READING_HELP,
    .examples = examples,
    .options = {annotate_options, report_output_options, filter_options},
    .max_operands = 2,
    .run = run,
};
