/*
 * The command table, from which come the parser, --help, the man pages and the completions. A
 * command is a file that defines a Command, and a row in commands.c.
 */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"
#include "base/error.h"

#define DEFAULT_PROFILE "profile.seam"

enum { EXIT_ERROR = 2 };

/* A word or a command line, and what it means. A blank row ends a list of them. */
typedef struct Term {
    const char *name;
    const char *help;
} Term;

/* The words that a value may be: a table whose rows start with their name, up to a NULL one. */
typedef struct Choices {
    const void *table;
    size_t row_size;
    const char *title;                  /* help lists them under this, unless it is NULL */
    char *(*describe)(const void *row); /* goes with `title`. The caller frees the result */
    bool is_list;                       /* a value may be several, with commas between them */
} Choices;

#define CHOICES(rows, ...) \
    (&(const Choices){.table = (rows), .row_size = sizeof *(rows), __VA_ARGS__})

/* A blank row ends a list of options. */
typedef struct Option {
    const char *name;
    char letter;
    /* What help calls it; NULL for a flag. Shells complete FILE, DIRECTORY, COMMAND and PID. */
    const char *argument;
    const char *help;
    /*
     * Stores `text`, which is NULL for a flag, in `target`. The message need not name the option.
     * Without it, `target` is an enum or an unsigned, and gets the index of one of `choices`.
     */
    bool (*parse)(const char *text, void *target, Error *error);
    void *target;
    /* These may be left out. */
    const Choices *choices;
    bool *is_given;
} Option;

typedef struct Command {
    const char *name;
    const char *operands; /* a newline starts another form */
    const char *summary;
    const char *description; /* a newline starts another paragraph; NULL for none */
    const Term *examples;
    const Option *options[3];
    size_t max_operands; /* SIZE_MAX: the first operand ends the options, and starts a command */
    /* `operands` ends with NULL. Returns the exit status, unless it has set `error`. */
    int (*run)(char **operands, Error *error);
} Command;

extern const Command record_command;
extern const Command top_command;
extern const Command upload_command;
extern const Command dump_command;
extern const Command report_command;
extern const Command annotate_command;
extern const Command view_command;
extern const Command export_command;
extern const Command diff_command;
extern const Command merge_command;
extern const Command recover_command;
extern const Command doctor_command;

extern const Command *const commands[]; /* NULL ends them */

/* Sets the message and gives the status, for `return COMMAND_FAIL(error, ...)`. */
#define COMMAND_FAIL(error, ...) (error_format(error, __VA_ARGS__), EXIT_ERROR)

/* Prints "seam: " and a message on standard error, with any control characters escaped. */
__attribute__((format(printf, 1, 2))) void command_say(const char *format, ...);

typedef ARRAY(Option) Options;

/* All that it takes, with --help last. The caller frees the array. */
Options command_options(const Command *command);

/* NULL past the last. */
const char *choices_name(const Choices *choices, size_t index);

/* "text, json, csv". The caller frees it. */
char *choices_list(const Choices *choices);

/* NULL if they have no descriptions. The caller frees it. */
char *choices_describe(const Choices *choices, size_t index);

/* A Choices.describe for a table of Terms. */
char *term_describe(const void *term);

/* Parses the arguments after the command's name, which is argv[0], and runs it. */
int command_run(const Command *command, int argc, char **argv, Error *error);
