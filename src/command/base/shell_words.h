/* A command line as one text, quoted as a shell would need it. */
#pragma once

#include "base/array.h"

/* Adds a word, after a space unless it is the first. */
void shell_words_append(Bytes *line, const char *word);

/* The length of the word that `line` starts with, including its quotes. */
size_t shell_words_first_length(const char *line);
