/* A short text, built where snprintf cannot be called. What does not fit is left off. */
#pragma once

#include "memory.h"

typedef struct StringBuffer {
    char letters[504]; /* room for the longest names of Java's classes */
    size_t length;
} StringBuffer;

/* Start a buffer as zero. */
void buffer_add_letter(StringBuffer *buffer, char letter);
void buffer_add(StringBuffer *buffer, const char *letters);
void buffer_add_integer(StringBuffer *buffer, int64_t value);

/* With 14 digits at most, and always a point or an exponent. */
void buffer_add_float(StringBuffer *buffer, double value);

/* The start of a string in the VM's memory, and "..." if there is more. */
void buffer_add_excerpt(StringBuffer *buffer, const SeamMemory *memory, Text text,
                        const char *quote);

/* Whether a word is in a list that has spaces between its words. */
bool has_word(const char *list, const char *word);

enum { LONGEST_UTF8 = 4 };

/* Writes one code point as UTF-8, and returns the end. */
char *put_utf8(char *to, uint32_t letter);
