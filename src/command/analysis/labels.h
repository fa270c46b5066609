/* What to call functions and files. The strings are raw: each output escapes them its own way. */
#pragma once

#include "packages/packages.h"

typedef struct Label {
    const char *name;        /* with its prefix: "table.sort" */
    const char *short_name;  /* without its package, if it starts with that: "HashMap.put" */
    const char *place;       /* "json/decoder.py:9", or else its module's name, or else "" */
    const char *short_place; /* "decoder.py:9" */
    const char *unique; /* the name, and its short place if another function in use has that name */
} Label;

typedef struct Labels {
    const Profile *profile;
    Label *functions;   /* by FunctionId */
    const char **tails; /* by StringId: as little of a path's end as tells it from the others */
    const char **files; /* likewise, but long enough to tell its package too */
    Interner strings;
} Labels;

/* Fills in all but `unique`. */
void labels_init(Labels *labels, const Profile *profile, const Packages *packages);

/* Fills in `unique` for the functions that `is_used` marks. */
void labels_tell_apart(Labels *labels, const bool *is_used);

/* Whether `pattern` is a function's name, with or without its prefix, or "name (place)". */
bool labels_is_called(const Labels *labels, FunctionId function, const char *pattern);

void labels_free(Labels *labels);
