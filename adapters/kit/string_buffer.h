/* A short text, built where snprintf cannot be called. What does not fit is left off. */
#pragma once

#include "memory.h"

typedef struct Phrase {
    char letters[504]; /* room for the longest names of Java's classes */
    size_t length;
} Phrase;

/* Start a phrase as zero. */
void phrase_add_letter(Phrase *phrase, char letter);
void phrase_add(Phrase *phrase, const char *letters);
void phrase_add_integer(Phrase *phrase, int64_t value);

/* With 14 digits at most, and always a point or an exponent. */
void phrase_add_float(Phrase *phrase, double value);

/* The start of a string in the VM's memory, and "..." if there is more. */
void phrase_add_excerpt(Phrase *phrase, const SeamMemory *memory, Text text, const char *quote);
