#include "formats/xtrace/learn.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "formats/xtrace/evidence.h"
#include "formats/xtrace/separator.h"

enum {
    MOST_SAMPLES = 1000,
    LATEST_TIME = 200, /* how far into a line the time may be */
    MOST_PHRASES = 8,
};

/* What PS4 may start with, the likeliest first. The zero at the end stands for the time. */
static const char leads[] = "+\\[\033#>(*-=@| \t";

enum { CHECK_END = 1, CHECK_FILE = 2, CHECK_FUNCTION = 4, FILE_MAY_BE_EMPTY = 8 };

/* What may come next in a layout, unless that has one of the fields in `conflicts` already. */
typedef struct Phrase {
    const char *pattern;
    const char *conflicts;
    unsigned checks;
} Phrase;

static const Phrase phrases[] = {
    {"%t", "t", 0},
    {"%x\t%l\t%n\t%d\t", "xNlnw", 0},
    {"%u %u %u %x %w ", "xNlnw", CHECK_FILE | CHECK_FUNCTION},
    {"%u", "", CHECK_END},
    {"%x:%n:%l", "xNlnw", CHECK_FILE},
    {"%N:%l", "xN", CHECK_FILE | FILE_MAY_BE_EMPTY},
    {"%N|%l", "xN", CHECK_FILE},
    {"%N#:%l", "xN", CHECK_FILE},
    {"%N@%l", "xN", CHECK_FILE},
    {"%N\t%l", "xN", CHECK_FILE},
    {"%w %x:%l", "xNnw", CHECK_FILE | CHECK_FUNCTION},
    {"%x: ", "xNnw", CHECK_FILE},
    {"%n> ", "nw", CHECK_FUNCTION},
    {"%w ", "nw", CHECK_FUNCTION},
    {"%w\t", "nw", CHECK_FUNCTION},
};

typedef struct Learner {
    XtraceLayout layout;
    XtraceLines samples;   /* the lines that are records */
    XtraceRecords records; /* as the last guess read them */
} Learner;

/* Whether nine samples in ten fit: processes that share a log tear a few lines. */
static bool read_samples(Learner *learner, const XtraceLayout *layout) {
    size_t misses = 0;
    learner->records.count = 0;
    ARRAY_EACH(line, &learner->samples) {
        XtraceRecord record;
        if (xtrace_layout_match(layout, line->start, line->end, &record)) {
            ARRAY_PUSH(&learner->records, record);
        } else if (10 * ++misses > learner->samples.count) {
            return false;
        }
    }
    return true;
}

/* What follows the layout so far, in the first sample that fits. */
static Span rest_of_first(Learner *learner) {
    read_samples(learner, &learner->layout);
    return learner->records.items[0].command;
}

static bool extend(XtraceLayout *layout, Span separator, const char *phrase) {
    const size_t size = strlen(layout->pattern);
    const size_t room = sizeof layout->pattern - size;
    return (size_t)snprintf(layout->pattern + size, room, "%.*s%s", (int)span_size(separator),
                            separator.start, phrase) < room;
}

static bool ends_at_separator(const XtraceRecords *records) {
    const Span rest = records->items[0].command;
    return span_is_empty(rest) || xtrace_separator_piece(rest);
}

static bool is_believable(const Learner *learner, Span separator, const Phrase *phrase) {
    const XtraceRecords *records = &learner->records;
    /* A script may get through all the samples with no call. The name's place is empty then. */
    const bool may_lack_functions =
        span_ends_with(separator, " ") && span_ends_with(span_of(phrase->pattern), "%w ") &&
        (xtrace_layout_has(&learner->layout, "xN") || phrase->checks & CHECK_FILE);
    /* What comes before the time cannot be the command. */
    const bool needs_functions =
        phrase->checks & CHECK_FUNCTION && xtrace_layout_has(&learner->layout, "t");
    return (!(phrase->checks & CHECK_END) || ends_at_separator(records)) &&
           (!(phrase->checks & CHECK_FILE) ||
            xtrace_has_true_files(records, phrase->checks & FILE_MAY_BE_EMPTY)) &&
           (!needs_functions || xtrace_has_true_functions(records, may_lack_functions));
}

/* Adds the phrase after the longest separator that as many samples agree on as on any. */
static bool add_phrase(Learner *learner, Span rest, const Phrase *phrase) {
    XtraceLayout best = learner->layout;
    size_t best_count = 0;
    for (size_t size = xtrace_separator_size(rest, false) + 1; size-- > 0;) {
        const Span separator = {rest.start, rest.start + size};
        XtraceLayout guess = learner->layout;
        if (extend(&guess, separator, phrase->pattern) && read_samples(learner, &guess) &&
            learner->records.count > best_count && is_believable(learner, separator, phrase)) {
            best = guess;
            best_count = learner->records.count;
        }
    }
    learner->layout = best;
    return best_count > 0;
}

static void add_last_separator(Learner *learner) {
    const Span rest = rest_of_first(learner);
    for (size_t size = xtrace_separator_size(rest, true); size > 0; size--) {
        XtraceLayout guess = learner->layout;
        if (extend(&guess, (Span){rest.start, rest.start + size}, "") &&
            read_samples(learner, &guess)) {
            learner->layout = guess;
            return;
        }
    }
}

static bool add_some_phrase(Learner *learner) {
    const Span rest = rest_of_first(learner);
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        if (!xtrace_layout_has(&learner->layout, phrases[i].conflicts) &&
            add_phrase(learner, rest, &phrases[i])) {
            return true;
        }
    }
    return false;
}

/* From the last to the first, as a line's number comes after the others. */
static void name_numbers(Learner *learner) {
    XtraceLayout *layout = &learner->layout;
    for (size_t i = strlen(layout->pattern); i-- > 1;) {
        if (layout->pattern[i - 1] != '%' || layout->pattern[i] != 'u') {
            continue;
        }
        XtraceLayout probe = *layout;
        for (char *later = probe.pattern; (later = strstr(later, "%p"));) {
            later[1] = 'u';
        }
        probe.pattern[i] = 'p';
        read_samples(learner, &probe);
        const bool is_marked = (i > 1 && layout->pattern[i - 2] == '(') ||
                               span_starts_with(span_of(&layout->pattern[i + 1]), " %x %w");
        if (!xtrace_layout_has(layout, "l") &&
            (is_marked || xtrace_number_is_line(&learner->records))) {
            layout->pattern[i] = 'l';
        } else if (!xtrace_layout_has(layout, "d") && xtrace_number_is_depth(&learner->records)) {
            layout->pattern[i] = 'd';
        } else if (!xtrace_layout_has(layout, "p") && xtrace_number_is_pid(&learner->records)) {
            layout->pattern[i] = 'p';
        }
    }
}

/* `${FUNCNAME:+$FUNCNAME(): }` is there only in functions, which may start after the samples. */
static void add_optional_function(Learner *learner) {
    XtraceLayout guess = learner->layout;
    if (xtrace_layout_has(&guess, "nw") || guess.is_zsh || !extend(&guess, span_of(""), "%o")) {
        return;
    }
    read_samples(learner, &guess);
    if (xtrace_layout_has(&guess, "xN") || xtrace_has_true_functions(&learner->records, false)) {
        learner->layout = guess;
    }
}

static bool learn_pattern(Learner *learner) {
    XtraceLayout *layout = &learner->layout;
    for (int i = 0; i < MOST_PHRASES && add_some_phrase(learner); i++) {
    }
    if (!xtrace_layout_has(layout, "t")) {
        return false;
    }
    add_last_separator(learner);
    read_samples(learner, layout);
    const bool has_zsh_mark =
        layout->lead == '\\' || strstr(layout->pattern, "%l>") || strstr(layout->pattern, "%n>");
    layout->is_zsh = has_zsh_mark || xtrace_is_from_zsh(&learner->records);
    add_optional_function(learner);
    name_numbers(learner);
    char *either = strstr(layout->pattern, "%N");
    if (either && xtrace_layout_has(layout, "nw")) {
        either[1] = 'x';
    }
    /* Many programs start their lines with the time, so that alone is not enough. */
    const bool is_marked = layout->lead == '+' || has_zsh_mark || strstr(layout->pattern, "(%l)");
    read_samples(learner, layout);
    return xtrace_has_words(&learner->records) &&
           (is_marked || xtrace_has_builtins(&learner->records));
}

/* The time is the line's first field or, if `may_be_late`, any. */
static bool find_time(const XtraceLayout *layout, Span line, bool may_be_late,
                      XtraceRecord *record) {
    const XtraceLayout bare = {.clock = layout->clock, .pattern = "%t"};
    const char *end = line.end;
    const char *at = line.start;
    if (!layout->lead) {
        return xtrace_layout_match(&bare, at, end, record);
    }
    while (at < end && *at == layout->lead) {
        at++;
    }
    while (at < end && at - line.start < LATEST_TIME) {
        if (xtrace_clock_read(layout->clock, at, end, &record->time)) {
            return true;
        }
        const size_t piece = xtrace_separator_piece((Span){at, end});
        if (!piece && !may_be_late) {
            break;
        }
        at += piece;
        while (!piece && at < end && at - line.start < LATEST_TIME &&
               !xtrace_separator_piece((Span){at, end})) {
            at++;
        }
    }
    return false;
}

/* Keeps the lines that have a time, and says how well the clock suits them. */
static size_t take_samples(Learner *learner, const XtraceLines *lines, bool may_be_late) {
    enum { FEWEST_FOR_PACE = 8 };
    size_t unrepeated = 0;
    size_t short_steps = 0;
    int64_t previous = 0;
    learner->samples.count = 0;
    ARRAY_EACH(line, lines) {
        XtraceRecord record = {.level = 1};
        if (find_time(&learner->layout, *line, may_be_late, &record)) {
            ARRAY_PUSH(&learner->samples, *line);
            unrepeated += record.level == 1;
            short_steps += llabs(record.time - previous) < 10 * SECOND;
            previous = record.time;
        }
    }
    const size_t count = learner->samples.count;
    return 4 * count + unrepeated + (count >= FEWEST_FOR_PACE && 4 * short_steps > count);
}

static bool learn_with_lead(Learner *learner, char lead, const XtraceLines *led, bool may_be_late) {
    XtraceLayout best = {.lead = lead};
    size_t best_score = 0;
    for (const XtraceClock *clock = xtrace_clocks; clock->picture; clock++) {
        learner->layout = (XtraceLayout){.clock = clock, .lead = lead};
        const size_t score = take_samples(learner, led, may_be_late);
        if (score > best_score) {
            best = learner->layout;
            best_score = score;
        }
    }
    if (best_score == 0) {
        return false;
    }
    learner->layout = best;
    take_samples(learner, led, may_be_late);
    return (!may_be_late || 2 * learner->samples.count > led->count) && learn_pattern(learner);
}

bool xtrace_learn(const XtraceLines *lines, XtraceLayout *layout) {
    Learner learner = {0};
    XtraceLines led = {0};
    bool is_learned = false;
    for (size_t i = 0; i < sizeof leads && !is_learned; i++) {
        led.count = 0;
        ARRAY_EACH(line, lines) {
            if (!span_is_empty(*line) && led.count < MOST_SAMPLES &&
                (leads[i] ? line->start[0] == leads[i] : is_digit(line->start[0]))) {
                ARRAY_PUSH(&led, *line);
            }
        }
        is_learned = learn_with_lead(&learner, leads[i], &led, false) ||
                     (leads[i] == '+' && learn_with_lead(&learner, '+', &led, true));
    }
    *layout = learner.layout;
    ARRAY_FREE(&led);
    ARRAY_FREE(&learner.samples);
    ARRAY_FREE(&learner.records);
    return is_learned;
}

bool xtrace_match_untimed(Span line, XtraceRecord *record) {
    /* The default of all shells but zsh, zsh's, and a common choice for bash. */
    static const XtraceLayout usual[] = {{.lead = '+', .pattern = " "},
                                         {.lead = '+', .pattern = "%N:%l> "},
                                         {.lead = '+', .pattern = "%N:%l%w %o"}};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (xtrace_layout_match(&usual[i], line.start, line.end, record)) {
            return true;
        }
    }
    return false;
}

bool xtrace_is_untimed(const XtraceLines *lines) {
    XtraceRecords records = {0};
    size_t others = 0;
    bool is_patch = false;
    ARRAY_EACH(line, lines) {
        XtraceRecord record;
        if (xtrace_match_untimed(*line, &record)) {
            ARRAY_PUSH(&records, record);
        } else {
            others += !span_is_empty(*line);
        }
        is_patch = is_patch || span_starts_with(*line, "@@ -");
    }
    const bool is_trace = !is_patch && xtrace_has_words(&records) &&
                          (records.count > others || xtrace_has_builtins(&records));
    ARRAY_FREE(&records);
    return is_trace;
}
