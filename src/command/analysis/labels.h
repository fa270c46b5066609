/* What to call functions and files. The strings are raw: each output escapes them its own way. */
#pragma once

#include "model/profile.h"

typedef struct Label {
    const char *name;   /* with its prefix: "table.sort" */
    const char *place;  /* "layers.lua:9", or else its module's name, or else "" */
    const char *unique; /* the name, and its place if another function in use has that name too */
} Label;

typedef struct Labels {
    const Profile *profile;
    Label *functions;   /* by FunctionId */
    const char **files; /* by StringId: as little of a path's end as tells it from the others */
    Interner strings;
} Labels;

/* Fills in all but `unique`. */
void labels_init(Labels *labels, const Profile *profile);

/* Fills in `unique` for the functions that `is_used` marks. */
void labels_tell_apart(Labels *labels, const bool *is_used);

/* Whether `pattern` is a function's name, with or without its prefix, or "name (place)". */
bool labels_is_called(const Labels *labels, FunctionId function, const char *pattern);

void labels_free(Labels *labels);
