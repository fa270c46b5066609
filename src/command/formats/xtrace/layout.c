#include "formats/xtrace/layout.h"

enum {
    LONGEST_NAME = 1024, /* bounds the work at each place where a record might start */
    LONGEST_NUMBER = 9,
    DEEPEST_REPEAT = 16, /* of a first digit: more would be taken for another clock */
};

static const char *read_number(const char *at, const char *end, uint32_t *number) {
    const char *start = at;
    for (*number = 0; at < end && at - start < LONGEST_NUMBER && is_digit(*at); at++) {
        *number = *number * 10 + (uint32_t)(*at - '0');
    }
    return at > start ? at : NULL;
}

static bool is_letter(char byte) {
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'z';
}

/* Names have colons and spaces of their own, so one before a line ends only where a number is. */
static const char *read_name(const char *at, const char *end, const char *rest, Span *name) {
    const char *before_line = rest[1] == '%' ? &rest[2] : rest[1] && rest[2] == '%' ? &rest[3] : "";
    const size_t gap = rest[1] == '%' ? 1 : 2;
    const char *limit = end - at > LONGEST_NAME ? at + LONGEST_NAME : end;
    for (const char *stop = at; (stop = memchr(stop, rest[0], (size_t)(limit - stop))); stop++) {
        uint32_t line = 0;
        const char *after = *before_line == 'l' && gap < (size_t)(end - stop)
                                ? read_number(stop + gap, end, &line)
                                : NULL;
        if (*before_line != 'l' || (after && (after == end || !is_letter(*after)))) {
            *name = (Span){at, stop};
            return stop;
        }
    }
    return NULL;
}

static const char *read_word(const char *at, const char *end, Span *word) {
    const char *stop = at;
    while (stop < end && stop - at < LONGEST_NAME && *stop != ' ' && *stop != '\t') {
        stop++;
    }
    *word = span_take_until(&(Span){at, stop}, '\033'); /* a colour may end with it */
    while (word->end > at && strchr(":()]|>-", word->end[-1])) {
        word->end--;
    }
    return stop;
}

static const char *read_optional_function(const char *at, const char *end, Span *function) {
    Span word;
    const char *stop = read_word(at, end, &word);
    if (span_is_empty(word) || stop == end || !span_starts_with((Span){word.end, stop}, "()")) {
        return at;
    }
    *function = word;
    return stop + 1;
}

/* If PS4 starts with the time, bash repeats its first digit. */
static const char *read_leading_time(const XtraceClock *clock, const char *at, const char *end,
                                     XtraceRecord *record) {
    for (const char *start = at; start < end && start - at < DEEPEST_REPEAT && *start == *at;
         start++) {
        const char *after = xtrace_clock_read(clock, start, end, &record->time);
        if (after) {
            record->level = (uint32_t)(start - at) + 1;
            return after;
        }
    }
    return NULL;
}

static const char *read_field(const XtraceLayout *layout, const char *field, const char *at,
                              const char *end, XtraceRecord *record) {
    switch (*field) {
    case 't':
        return at == record->start ? read_leading_time(layout->clock, at, end, record)
                                   : xtrace_clock_read(layout->clock, at, end, &record->time);
    case 'l':
        return read_number(at, end, &record->line);
    case 'd':
        return read_number(at, end, &record->depth);
    case 'p':
        return read_number(at, end, &record->pid);
    case 'x':
        return read_name(at, end, field + 1, &record->file);
    case 'n':
        return read_name(at, end, field + 1, &record->function);
    case 'N':
        return read_name(at, end, field + 1, &record->either);
    case 'w':
        return read_word(at, end, &record->function);
    case 'o':
        return read_optional_function(at, end, &record->function);
    default:
        return read_number(at, end, &record->unused);
    }
}

bool xtrace_layout_match(const XtraceLayout *layout, const char *at, const char *end,
                         XtraceRecord *record) {
    *record = (XtraceRecord){.start = at};
    for (; layout->lead && at < end && *at == layout->lead; at++) {
        record->level++;
    }
    if (layout->lead && record->level == 0) {
        return false;
    }
    for (const char *symbol = layout->pattern; *symbol && at; symbol++) {
        if (*symbol == '%') {
            at = read_field(layout, ++symbol, at, end, record);
        } else {
            at = at < end && *at == *symbol ? at + 1 : NULL;
        }
    }
    record->command = (Span){at, end};
    return at != NULL;
}

static bool may_start(const XtraceLayout *layout, char byte) {
    return layout->lead ? byte == layout->lead : is_digit(byte);
}

bool xtrace_layout_search(const XtraceLayout *layout, const char *at, const char *end,
                          XtraceRecord *record) {
    while (at < end) {
        if (!may_start(layout, *at)) {
            at++;
        } else if (xtrace_layout_match(layout, at, end, record)) {
            return true;
        } else {
            while (at < end && may_start(layout, *at)) {
                at++;
            }
        }
    }
    return false;
}

bool xtrace_layout_has(const XtraceLayout *layout, const char *fields) {
    for (const char *mark = layout->pattern; (mark = strchr(mark, '%')); mark += 2) {
        if (strchr(fields, mark[1])) {
            return true;
        }
    }
    return false;
}
