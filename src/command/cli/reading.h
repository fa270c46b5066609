/* What the commands that read a profile share: the filter options, loading, and the output. */
#pragma once

#include "cli/command.h"

/* For the descriptions of commands that take one profile. */
#define READING_HELP                                                                        \
    "FILE is " DEFAULT_PROFILE " by default, and - is standard input. It may also be from " \
    "another tool, such as perf, pprof or callgrind."

extern const Option filter_options[];
extern const Choices metric_choices;

/*
 * Fills a new profile from a file in any format, or from standard input if `path` is "-". Call
 * profile_free whether or not this works. A graph gets estimated stacks only if the filter needs
 * them.
 */
bool reading_load(const char *path, Profile *profile, Error *error);

/*
 * What filter_options have parsed, unless they disagree. Where no functions are listed, --function
 * can only mean --focus.
 */
bool reading_filter(bool lists_functions, Filter *result, Error *error);

/* `operand`, or the default if that is NULL. Gives NULL if the default is not there. */
char *reading_input(char *operand, Error *error);

typedef void SelectionWriter(const Selection *selection, FILE *stream);

typedef struct Reading {
    char *input;        /* NULL for the default */
    const char *output; /* NULL for standard output */
    bool lists_functions;
    bool takes_graph;     /* it shows no stacks, so a graph needs no estimate of them */
    bool has_one_metric;  /* it shows only the chosen one, so the others need not be loaded */
    size_t dearest_lines; /* likewise, it shows only so many lines; zero for all */
    SelectionWriter *write;
} Reading;

/* Returns the exit status. */
int reading_run(const Reading *reading, Error *error);
