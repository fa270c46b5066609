/* Only names go into the table, and those need no quoting. */
#include "manual/manual.h"

static const char *const completion_names[] = {
    [COMPLETE_NOTHING] = "nothing", [COMPLETE_FILE] = "file", [COMPLETE_DIRECTORY] = "directory",
    [COMPLETE_COMMAND] = "command", [COMPLETE_PID] = "pid",   [COMPLETE_WORD] = "word",
    [COMPLETE_LIST] = "list"};

static void put_value(const Command *command, const Option *option, FILE *stream) {
    fprintf(stream, "    '%s --%s'", command->name, option->name);
    if (option->letter) {
        fprintf(stream, " | '%s -%c'", command->name, option->letter);
    }
    fprintf(stream, ") entry=(%s", completion_names[completion_for_value(option)]);
    for (size_t i = 0; option->choices && choices_name(option->choices, i); i++) {
        fprintf(stream, " %s", choices_name(option->choices, i));
    }
    fputs(") ;;\n", stream);
}

static void put_command(const Command *command, FILE *stream) {
    Options options = command_options(command);
    fprintf(stream, "    '%s ') entry=(%s", command->name,
            completion_names[completion_for_operands(command)]);
    ARRAY_EACH(option, &options)
        fprintf(stream, " --%s", option->name);
    fputs(") ;;\n", stream);
    ARRAY_EACH(option, &options) {
        if (option->argument) {
            put_value(command, option, stream);
        }
    }
    ARRAY_FREE(&options);
}

void bash_write_table(FILE *stream) {
    fputs("    ' ' | 'help ') entry=(word", stream);
    for (const Command *const *command = commands; *command; command++) {
        fprintf(stream, " %s", (*command)->name);
    }
    fputs(") ;;\n", stream);
    for (const Command *const *command = commands; *command; command++) {
        put_command(*command, stream);
    }
}
