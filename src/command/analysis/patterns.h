/*
 * What a filter's patterns match. Each sets `*matches` to an array by id, which the caller frees
 * whether or not it works, or leaves it NULL if the pattern is.
 */
#pragma once

#include "analysis/selection.h"

/* The selection needs only its profile and its labels. */
bool patterns_match_functions(const Selection *selection, const char *pattern, bool must_match,
                              bool **matches, Error *error);
bool patterns_match_threads(const Selection *selection, const char *pattern, bool **matches,
                            Error *error);
