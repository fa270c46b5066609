/* What the rules in findings.c share: the words of a finding, and its command. */
#pragma once

#include "report/findings.h"

/* The texts that these functions return last as long as it does, unless they say otherwise. */
typedef struct Finder {
    const Selection *whole;
    const Selection *working;
    const Workload *workload;
    const char *path;
    Findings findings;
    Interner strings;
    Interner named_lines; /* by LineKey, with the cost that a finding has explained there */
    FunctionId named_function;
} Finder;

const char *finder_percent(Finder *finder, double share);

double finder_share(const Finder *finder, int64_t value);

/* Takes `text`. */
const char *finder_keep_name(Finder *finder, char *text);

/* The caller frees it. It reads the same profile, through the same filter. */
char *finder_command(Finder *finder, const char *name, const char *options);

/* Likewise, with a function's name straight after the options. */
char *finder_command_on(Finder *finder, const char *name, const char *options, FunctionId function);

/* The caller frees it. It shows the wall clock, or records it. */
char *finder_wall_command(Finder *finder);

/* Takes both texts. */
void finder_add(Finder *finder, double weight, char *text, char *command);

/* " app.py:12 sets off 60% of that.", if a line of the user's has a good part of `total`. */
const char *finder_blame(Finder *finder, const bool *stacks, int64_t total, const char *verb,
                         const char *object);
