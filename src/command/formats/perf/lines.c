#include "formats/perf/lines.h"

/* A few fields come between the command and the time. */
enum { MAX_WORDS_BEFORE_TIME = 16 };

/* perf gives -1 for a thread that it does not know. */
static bool take_id(Span *word, uint32_t *id) {
    uint64_t number = 0;
    const bool is_id = span_take(word, "-1") || span_take_unsigned(word, &number);
    *id = (uint32_t)number;
    return is_id;
}

/* "TID" or "PID/TID" */
static bool parse_ids(Span word, PerfHeader *header) {
    uint32_t first = 0;
    if (!take_id(&word, &first)) {
        return false;
    }
    const bool has_both = span_take(&word, "/");
    header->pid = has_both ? first : 0;
    header->tid = first;
    return (!has_both || take_id(&word, &header->tid)) && span_is_empty(word);
}

static bool is_processor(Span word) {
    uint32_t number = 0;
    return span_take(&word, "[") && take_id(&word, &number) && span_equals(word, "]");
}

/* The command may hold anything, so this reads from the end. */
static bool parse_thread(Span text, PerfHeader *header) {
    Span word = span_take_last_word(&text);
    if (is_processor(word)) {
        word = span_take_last_word(&text);
    }
    header->command = text;
    return parse_ids(word, header);
}

static bool parse_time(Span word, int64_t *time) {
    return span_ends_with(word, ":") && is_digit(*word.start) &&
           (memchr(word.start, '.', span_size(word)) || memchr(word.start, ',', span_size(word))) &&
           span_take_decimal(&word, 9, time) && span_equals(word, ":");
}

static bool parse_period(Span word, int64_t *period) {
    uint64_t number = 0;
    const bool is_period =
        span_take_unsigned(&word, &number) && span_is_empty(word) && number <= INT64_MAX;
    *period = is_period ? (int64_t)number : 0;
    return is_period;
}

/* What follows the time. */
static void parse_event(Span text, PerfHeader *header) {
    Span word = span_take_word(&(Span){text.start, text.end});
    Span rest = span_trim((Span){word.end, text.end});
    const Span next = span_take_word(&(Span){rest.start, rest.end});
    if ((span_ends_with(next, ":") || span_is_empty(next)) && parse_period(word, &header->period)) {
        text = rest;
        word = next;
    }
    const bool has_event = span_ends_with(word, ":");
    header->event = (Span){word.start, has_event ? word.end - 1 : word.start};
    header->rest = has_event ? span_trim((Span){word.end, text.end}) : text;
}

/* "COMMAND TID", and then perhaps a period and an event, with nothing after. */
static bool parse_timeless(Span line, PerfHeader *header) {
    *header = (PerfHeader){.event = {line.end, line.end}, .rest = {line.end, line.end}};
    if (span_ends_with(line, ":")) {
        header->event = span_take_last_word(&line);
        header->event.end--;
        Span before = line;
        if (parse_period(span_take_last_word(&before), &header->period) &&
            parse_thread(before, header)) {
            return true;
        }
        header->period = 0;
    }
    return parse_thread(line, header);
}

/* A command may look like the start of a header, so the time is the last that can follow one. */
bool perf_parse_header(Span line, PerfHeader *header) {
    line = span_trim(line);
    Span rest = line;
    bool has_time = false;
    for (int i = 0; i < MAX_WORDS_BEFORE_TIME && !span_is_empty(rest); i++) {
        const Span word = span_take_word(&rest);
        const Span before = span_trim((Span){line.start, word.start});
        PerfHeader found = {.has_time = true};
        if (span_is_empty(before) || !parse_time(word, &found.time)) {
            continue;
        }
        if (!parse_thread(before, &found)) {
            found.command = before;
            found.pid = found.tid = 0;
        }
        if (has_time && span_size(found.command) > PERF_LONGEST_COMMAND) {
            break;
        }
        parse_event(rest, &found);
        *header = found;
        has_time = true;
    }
    return has_time || parse_timeless(line, header);
}

/* Both a symbol and a path may hold brackets, but only a module starts as a path does. */
static const char *find_module(Span text) {
    if (!span_ends_with(text, ")")) {
        return NULL;
    }
    for (const char *at = text.start; (at = memchr(at, '(', (size_t)(text.end - at))); at++) {
        if ((at == text.start || is_blank(at[-1])) && (at[1] == '/' || at[1] == '[')) {
            return at;
        }
    }
    const char *at = text.end;
    size_t depth = 0;
    do {
        at--;
        depth += (*at == ')') - (*at == '(');
    } while (depth > 0 && at > text.start);
    return depth == 0 && (at == text.start || is_blank(at[-1])) ? at : NULL;
}

static Span without_offset(Span symbol) {
    const char *plus = memrchr(symbol.start, '+', span_size(symbol));
    Span offset = {plus, symbol.end};
    uint64_t number = 0;
    const bool has_offset = plus && span_take(&offset, "+0x") &&
                            span_take_hexadecimal(&offset, &number) && span_is_empty(offset);
    return (Span){symbol.start, has_offset ? plus : symbol.end};
}

bool perf_parse_frame(Span line, PerfFrame *frame) {
    line = span_trim(line);
    *frame = (PerfFrame){0};
    if (!span_take_hexadecimal(&line, &frame->address) ||
        !(span_is_empty(line) || is_blank(*line.start))) {
        return false;
    }
    span_skip_blanks(&line);
    const char *module = find_module(line);
    frame->is_inlined = module && span_equals((Span){module, line.end}, "(inlined)");
    frame->module = module && !frame->is_inlined ? (Span){module + 1, line.end - 1}
                                                 : (Span){line.end, line.end};
    frame->symbol = without_offset(span_trim((Span){line.start, module ? module : line.end}));
    return true;
}

PerfSource perf_parse_source(Span line) {
    line = span_trim(line);
    PerfSource source = {.is_inlined = span_ends_with(line, " (inlined)")};
    if (source.is_inlined) {
        span_take_last_word(&line);
    }
    const char *colon = memrchr(line.start, ':', span_size(line));
    uint64_t number = 0;
    if (colon && span_take_unsigned(&(Span){colon + 1, line.end}, &number) &&
        number <= UINT32_MAX) {
        source.file = (Span){line.start, colon};
        source.line = (uint32_t)number;
    }
    return source;
}
