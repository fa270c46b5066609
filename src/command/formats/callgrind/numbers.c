#include "formats/callgrind/numbers.h"

static bool take_gap(Span *text) {
    const bool is_at_gap = span_is_empty(*text) || is_blank(*text->start);
    span_skip_blanks(text);
    return is_at_gap;
}

bool callgrind_take_word(Span *text, uint64_t *number) {
    return callgrind_take_number(text, number) && take_gap(text);
}

bool callgrind_take_positions(const CallgrindHeader *header, Span *text, uint64_t *line,
                              Error *error) {
    for (size_t i = 0; i < header->position_count; i++) {
        const Span start = *text;
        const bool is_same = span_take(text, "*");
        const bool is_back = !is_same && span_take(text, "-");
        const bool is_relative = is_same || is_back || span_take(text, "+");
        uint64_t number = 0;
        if (is_same ? !take_gap(text) : !callgrind_take_word(text, &number)) {
            return FAIL(error, "expected a position, not \"%.*s\"", SPAN_EXCERPT(start));
        }
        if (i == header->line_position) {
            *line = (is_relative ? *line : 0) + (is_back ? -number : number);
        }
    }
    return true;
}

static bool take_cost(const CallgrindHeader *header, Span *text, CallgrindCosts *costs,
                      Error *error) {
    const Span start = *text;
    const bool is_negative = span_take(text, "-");
    uint64_t number = 0;
    /* Cachegrind writes a dot for zero. */
    const bool is_number =
        span_take(text, ".") ? take_gap(text) : callgrind_take_word(text, &number);
    if (!is_number || number > INT64_MAX) {
        return FAIL(error, "expected a cost below 2^63, not \"%.*s\"", SPAN_EXCERPT(start));
    }
    if (costs->count == header->events.count) {
        return FAIL(error, "it has more costs than events");
    }
    /* Xdebug 2 gives the memory that a call frees as a negative cost. */
    if (is_negative && costs->count == 0 && !span_starts_with(header->creator, "xdebug")) {
        return FAIL(error, "a cost is negative");
    }
    costs->has_had_negatives |= is_negative;
    costs->values[costs->count++] = is_negative ? 0 : (int64_t)number;
    return true;
}

bool callgrind_parse_costs(const CallgrindHeader *header, Span text, CallgrindCosts *costs,
                           Error *error) {
    bool is_valid = callgrind_take_positions(header, &text, &costs->line, error);
    for (costs->count = 0; is_valid && !span_is_empty(text);) {
        is_valid = take_cost(header, &text, costs, error);
    }
    return is_valid;
}
