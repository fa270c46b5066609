/* Parsers for options' values. Those that take a `void *` fit Option.parse. */
#pragma once

#include "cli/command.h"

bool parse_flag(const char *text, void *boolean, Error *error);
bool parse_string(const char *text, void *string, Error *error);

/* "1.5", "1.5s", "200ms" or "2m", as an int64_t of nanoseconds. */
bool parse_time(const char *text, void *nanoseconds, Error *error);

/* A whole number from zero, as a size_t. */
bool parse_count(const char *text, void *size, Error *error);

/* The same, where "all" is zero. */
bool parse_rows(const char *text, void *size, Error *error);

/* "5%", as a double of 0.05. */
bool parse_percent(const char *text, void *fraction, Error *error);

bool parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *value, Error *error);

bool parse_choice(const char *text, const Choices *choices, unsigned *index, Error *error);

/* Into a pid_t. */
bool parse_pid(const char *text, void *pid, Error *error);
