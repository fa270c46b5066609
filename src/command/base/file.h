/* Whole files in, and whole files out. */
#pragma once

#include <stdio.h>

#include "base/array.h"
#include "base/error.h"

/* Reads at most `limit` bytes; a longer file is an error. "-" is standard input. */
bool file_read(const char *path, size_t limit, Bytes *contents, Error *error);

/* Whether two paths lead to one regular file. */
bool file_is_same(const char *left, const char *right);

/* `path` as seen from `directory`, without "." parts. The caller frees it. */
char *path_join(const char *directory, const char *path);

const char *path_base(const char *path);

/* A file that appears whole or not at all. Devices, pipes and "-" are written directly. */
typedef struct Output {
    FILE *stream;
    const char *path;
    char *target;    /* `path` with links followed */
    char *temporary; /* beside the target */
    bool is_unnamed; /* it gets that name only once it is whole, so a kill leaves nothing */
} Output;

bool output_open(Output *output, const char *path, Error *error);

/* Puts the file in place, unless any write has failed. */
bool output_close(Output *output, Error *error);

/* Whether output_open would work. It leaves nothing behind. */
bool output_check(const char *path, Error *error);
