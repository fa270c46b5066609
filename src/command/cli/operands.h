/* Checks of the files that a command is given. An `output` of NULL is standard output. */
#pragma once

#include "cli/command.h"

bool operands_is_directory(const char *path);

/* Adds a file's path, or those of the files in a directory, by name and without the hidden ones. */
bool operands_expand(const char *operand, Strings *paths, Error *error);

/* Likewise, for a list that NULL ends. */
bool operands_expand_all(char *const *operands, Strings *paths, Error *error);

/* Whether `output` may be written: it is none of the `inputs`, and its place can be written to. */
bool operands_check_output(const char *output, char *const *inputs, size_t count, Error *error);

/* Refuses to write a format that is not text to a terminal. */
bool operands_check_binary(const char *output, const char *format, Error *error);

/* Refuses a name such as flame.svg, which asks for what only `seam export` writes. */
bool operands_check_not_export(const char *output, Error *error);

/*
 * Which of a text's `formats` the output's name asks for, or else the first. It refuses a name that
 * asks for what another command writes.
 */
bool operands_imply_format(const char *output, const Choices *formats, unsigned *index,
                           Error *error);
