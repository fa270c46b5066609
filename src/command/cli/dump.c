#include "dump/dump.h"

#include "adapters.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/values.h"
#include "session/dump.h"
#include "system/running_process.h"

static const struct {
    const char *name;
    DumpWriter *write;
} formats[] = {{"text", dump_write_text}, {"json", dump_write_json}, {0}};

static pid_t pid;
static unsigned format;
static bool with_internal;

static const Option options[] = {
    {"pid", 'p', "PID", "the process to look into", parse_pid, &pid},
    {"format", 0, "FORMAT", "text (the default) or json", NULL, &format, CHOICES(formats)},
    {"vm", 0, NULL, "show the VM's own frames too", parse_flag, &with_internal},
    {0},
};

static bool write_dump(const Dump *dump, Error *error) {
    Selection selection;
    Output output;
    const Filter filter = {.with_internal = with_internal, .adapters = built_adapters};
    const bool is_open = selection_init(&selection, &dump->profile, &filter, error) &&
                         output_open(&output, "-", error);
    if (is_open) {
        formats[format].write(dump, &selection, output.stream);
    }
    selection_free(&selection);
    return is_open && output_close(&output, error);
}

static int run(char **operands, Error *error) {
    (void)operands;
    Strings command = {0};
    Dump dump;
    if (!pid) {
        return COMMAND_FAIL(error, "dump needs a process: seam dump --pid PID");
    }
    if (!process_command(pid, &command, error)) {
        return EXIT_ERROR;
    }
    const CollectOptions collect = {
        .pid = pid, .command = command.items, .adapters = built_adapters};
    const bool is_written = dump_collect(collect, &dump, error) && write_dump(&dump, error);
    dump_free(&dump);
    strings_free(&command);
    return is_written ? EXIT_SUCCESS : EXIT_ERROR;
}

const Command dump_command = {
    .name = "dump",
    .operands = "--pid PID [OPTION...]",
    .summary = "Show where each thread of a running process is now",
    .description = "It prints the name, state and stack of each thread, with source lines, and any "
                   "suspended async tasks. It includes the process's descendants, and groups equal "
                   "stacks. The process runs on.",
    .examples = (const Term[]){{"seam dump --pid 4242", "see why a process hangs"}, {0}},
    .options = {options},
    .run = run,
};
