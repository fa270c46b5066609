/* Charges all cost to the innermost line of the user's code. */
#pragma once

#include "analysis/lines.h"

/* Where over half of a line's cost went. With all zero, that is the line itself. */
typedef struct Destination {
    FunctionId callee; /* a function that the line calls */
    PackageId package; /* or, if no one function has most of it, a package whose functions do */
    bool is_spread;    /* or nowhere */
} Destination;

static inline bool destination_is_itself(Destination destination) {
    return !destination.callee && !destination.package && !destination.is_spread;
}

typedef struct MineLine {
    LineKey key; /* the function's first line, where its frames have none */
    Cost own;
    Destination mostly_in;
} MineLine;

typedef struct Mine {
    ARRAY(MineLine) lines; /* dearest first */
    MineLine outside;      /* the cost that has none of the user's code on its stack */
    int64_t total;
} Mine;

/* By StackId: the part of it that ends in the user's innermost frame, or zero. The caller frees it.
 */
StackId *mine_owners(const Selection *selection);

/* Likewise: the first function of others' that its owner calls, or else the one at the root. */
FunctionId *mine_callees(const Selection *selection, const StackId *owners);

LineKey mine_key(const Profile *profile, StackId owner);

/*
 * It counts only the stacks that `is_counted` marks, unless that is NULL, and in which the line is
 * in a listed function or calls one. The caller frees `lines`.
 */
Mine mine_compute(const Selection *selection, const bool *is_counted);

/* "sorted", "ratio (difflib)", "difflib", "several calls" or "itself". The caller frees it. */
char *mine_describe_destination(const Selection *selection, Destination destination);

/* "app.py:12", or its function's name if it has no line. The caller frees it. */
char *mine_describe_line(const Selection *selection, const LineKey *key);
