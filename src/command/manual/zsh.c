/* The table as arguments for zsh's _arguments. */
#include "base/memory.h"
#include "manual/manual.h"

static const char *const actions[] = {[COMPLETE_NOTHING] = " ",
                                      [COMPLETE_FILE] = "_files",
                                      [COMPLETE_DIRECTORY] = "_files -/",
                                      [COMPLETE_COMMAND] = "_cmdstring",
                                      [COMPLETE_PID] = "_pids"};

/* For inside single quotes, with a backslash before each of `specials`. */
static void put_quoted(const char *text, const char *specials, FILE *stream) {
    for (; *text; text++) {
        fputs(*text == '\'' ? "'\\'" : strchr(specials, *text) ? "\\" : "", stream);
        fputc(*text, stream);
    }
}

/* One element for _describe. */
static void put_described(const char *name, const char *description, FILE *stream) {
    fprintf(stream, "\n        '%s%s", name, description ? ":" : "");
    put_quoted(description ? description : "", "\\", stream);
    fputc('\'', stream);
}

static void put_choices(const Option *option, FILE *stream) {
    fprintf(stream, "    local -a %s_words=(", option->name);
    for (size_t i = 0; choices_name(option->choices, i); i++) {
        OWNED_STRING description = choices_describe(option->choices, i);
        put_described(choices_name(option->choices, i), description, stream);
    }
    fputs(")\n", stream);
}

static void put_option(const Option *option, FILE *stream) {
    const char *attachment = option->argument ? "=" : "";
    if (option->letter) {
        fprintf(stream, " \\\n        '(-%c --%s)'{-%c%s,--%s%s}'[", option->letter, option->name,
                option->letter, option->argument ? "+" : "", option->name, attachment);
    } else {
        fprintf(stream, " \\\n        '*--%s%s[", option->name, attachment);
    }
    put_quoted(option->help, "\\[]", stream);
    fputc(']', stream);
    if (option->choices) {
        fprintf(stream, ":%s: %s_seam_word %s_words", option->name,
                option->choices->is_list ? "_sequence " : "", option->name);
    } else if (option->argument) {
        fputc(':', stream);
        put_quoted(option->argument, "\\:", stream);
        fprintf(stream, ":%s", actions[completion_for_value(option)]);
    }
    fputc('\'', stream);
}

static void put_command(const Command *command, FILE *stream) {
    Options options = command_options(command);
    fprintf(stream, "\n_seam_%s() {\n", command->name);
    ARRAY_EACH(option, &options) {
        if (option->choices) {
            put_choices(option, stream);
        }
    }
    fputs("    _arguments -s -S", stream);
    ARRAY_EACH(option, &options)
        put_option(option, stream);
    ARRAY_FREE(&options);
    if (completion_for_operands(command) == COMPLETE_COMMAND) {
        fputs(" \\\n        '(-)1:command:_command_names -e' '*::argument:_seam_program'", stream);
    } else if (completion_for_operands(command) == COMPLETE_FILE) {
        fputs(" \\\n        '*:profile:_files'", stream);
    }
    fputs("\n}\n", stream);
}

void zsh_write_table(FILE *stream) {
    fputs("_seam_commands() {\n    local -a names=(", stream);
    for (const Command *const *command = commands; *command; command++) {
        put_described((*command)->name, (*command)->summary, stream);
    }
    fputs(")\n    _describe -t commands command names\n}\n", stream);
    for (const Command *const *command = commands; *command; command++) {
        put_command(*command, stream);
    }
}
