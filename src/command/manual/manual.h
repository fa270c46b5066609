/* The command table, written for man and for shells. */
#pragma once

#include "cli/command.h"

/* What a shell offers for an option's value, or for a command's operands. */
typedef enum Completion {
    COMPLETE_NOTHING,
    COMPLETE_FILE,
    COMPLETE_DIRECTORY,
    COMPLETE_COMMAND,
    COMPLETE_PID,
    COMPLETE_WORD,
    COMPLETE_LIST
} Completion;

Completion completion_for_value(const Option *option);
Completion completion_for_operands(const Command *command);

/* `command` is NULL for seam(1). */
void man_write_title(const Command *command, const char *date, FILE *stream);
void man_write_command(const Command *command, FILE *stream);

/* Each gives what takes the place of a template's line that has @COMMANDS@ in it. */
typedef void TableWriter(FILE *stream);
TableWriter man_write_table;
TableWriter bash_write_table;
TableWriter zsh_write_table;
