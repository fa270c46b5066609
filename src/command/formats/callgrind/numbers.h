/* The numbers on a line of a callgrind file. Of its positions, only the line is of use here. */
#pragma once

#include "formats/callgrind/callgrind.h"

typedef struct CallgrindCosts {
    uint64_t line; /* as the file counts it, which may be out of range */
    size_t count;
    int64_t values[IMPORT_MAX_METRICS];
    bool has_had_negatives; /* which count as zero */
} CallgrindCosts;

/* `*line` comes in as the last line of costs has left it, since positions may be relative. */
bool callgrind_take_positions(const CallgrindHeader *header, Span *text, uint64_t *line,
                              Error *error);

/* Takes a word that is a number, and the blanks after it. */
bool callgrind_take_word(Span *text, uint64_t *number);

/* Replaces the last line's costs with those of `text`. */
bool callgrind_parse_costs(const CallgrindHeader *header, Span text, CallgrindCosts *costs,
                           Error *error);

/* Gives the end of the digits, or NULL if there are none or may be too many. */
static inline const char *skim_number(const char *start, uint64_t *number) {
    enum { DIGITS_THAT_FIT = 18 };
    const char *next = start;
    uint64_t value = 0;
    for (unsigned digit = 0; (digit = (unsigned char)*next - (unsigned)'0') <= 9; next++) {
        value = 10 * value + digit;
    }
    *number = value;
    return (size_t)(next - start) - 1 < DIGITS_THAT_FIT ? next : NULL;
}

/*
 * callgrind_parse_costs, several times as fast, for the lines that are most of a file: short
 * decimal numbers with one space between them. It gives the start of the next line, or NULL for any
 * other line. The zero byte after the file stops it.
 */
static inline const char *callgrind_skim_costs(const CallgrindHeader *header, const char *next,
                                               CallgrindCosts *costs) {
    uint64_t line = costs->line;
    uint64_t number = 0;
    for (size_t i = 0; i < header->position_count; i++) {
        const char sign = *next;
        if (sign == '*') {
            next++;
        } else {
            const bool is_relative = (sign == '+') | (sign == '-');
            if (!(next = skim_number(next + is_relative, &number))) {
                return NULL;
            }
            if (i == header->line_position) {
                line = is_relative * line + (sign == '-' ? -number : number);
            }
        }
        if (*next++ != ' ') {
            return NULL;
        }
    }
    size_t count = 0;
    for (; *next != '\n'; next += *next == ' ') {
        if (count == header->events.count || !(next = skim_number(next, &number))) {
            return NULL;
        }
        costs->values[count++] = (int64_t)number;
    }
    costs->line = line;
    costs->count = count;
    return next + 1;
}
