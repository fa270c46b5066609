/* What a shell's PS4 puts before each command, as learned from the log itself. */
#pragma once

#include "formats/xtrace/clock.h"

enum { XTRACE_PATTERN_SIZE = 160 };

/*
 * In a pattern, a byte stands for itself, but for these:
 *   %t the time      %l the line        %d the depth of calls  %p the process
 *   %x the file      %n the function    %N whichever of the two is running, as in zsh
 *   %w the function as one word, less the punctuation after it
 *   %o the function with "(): " after it, or nothing
 *   %u a number of no use
 * Text runs up to the byte that follows it in the pattern.
 */
typedef struct XtraceLayout {
    const XtraceClock *clock;
    char lead; /* the first byte, which bash repeats; zero if that is the time's own first digit */
    char pattern[XTRACE_PATTERN_SIZE];
    bool is_zsh;
} XtraceLayout;

/* What the layout lacks is zero or empty. */
typedef struct XtraceRecord {
    const char *start;
    int64_t time;
    uint32_t level; /* how often the first byte is there: bash's sources, evals and substitutions */
    uint32_t depth;
    uint32_t pid;
    uint32_t line;
    uint32_t unused;
    Span file;
    Span function;
    Span either;
    Span command; /* to the end of the line */
} XtraceRecord;

/* Whether a record starts at `at`. `end` is the end of its line. */
bool xtrace_layout_match(const XtraceLayout *layout, const char *at, const char *end,
                         XtraceRecord *record);

/* The first record that starts at `at` or later in the line. */
bool xtrace_layout_search(const XtraceLayout *layout, const char *at, const char *end,
                          XtraceRecord *record);

/* Whether the pattern has any of these letters. */
bool xtrace_layout_has(const XtraceLayout *layout, const char *fields);
