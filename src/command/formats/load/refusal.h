/*
 * What to say about a file that Seam does not read. Each message continues a sentence that starts
 * with the file's name.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"

/* Whether it is from a known profiler. Ask before the readers, which could take some for theirs. */
bool refusal_names_profiler(const Bytes *contents, Error *error);

/* For a file that no reader has recognized. Gives false. */
bool refusal_explain(const Bytes *contents, Error *error);
