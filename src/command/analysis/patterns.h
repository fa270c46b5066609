/*
 * What a filter's patterns match. Each sets `*matches` to an array by id, which the caller frees
 * whether or not it works, or leaves it NULL if the pattern is.
 */
#pragma once

#include "analysis/selection.h"

/* The selection needs only its profile, its packages and its labels. */
bool patterns_match_functions(const Selection *selection, const char *pattern, bool must_match,
                              bool **matches, Error *error);

/* These three mark functions. A native one without a source file goes by its module's path. */
bool patterns_match_files(const Selection *selection, const char *pattern, bool **matches,
                          Error *error);
bool patterns_match_packages(const Selection *selection, const char *pattern, bool **matches,
                             Error *error);

/* As patterns_match_files, but the pattern may also be a package's name. */
bool patterns_match_mine(const Selection *selection, const char *pattern, bool **matches,
                         Error *error);

bool patterns_match_threads(const Selection *selection, const char *pattern, bool **matches,
                            Error *error);
