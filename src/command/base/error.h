/* The error type. A function that can fail returns false, and says why in one line. */
#pragma once

#include <stdbool.h>

typedef struct Error {
    char message[2048];
} Error;

/* The arguments may include the message that is being replaced. */
__attribute__((format(printf, 2, 3))) void error_format(Error *error, const char *format, ...);

/* Sets the message and gives false, for `return FAIL(error, ...)`. */
#define FAIL(error, ...) (error_format(error, __VA_ARGS__), false)
