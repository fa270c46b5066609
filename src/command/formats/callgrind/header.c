#include <inttypes.h>

#include "base/memory.h"
#include "formats/callgrind/callgrind.h"

/* Longer formulas than this are not written by any tool, and each term takes a pass. */
enum { MAX_FORMULA_TERMS = 256 };

/* A name declares its unit as in "Time_(10ns)" or "cpu(ms)", or is one, as "ns" is. */
static Unit unit_of_event(Span name) {
    const char *bracket = memchr(name.start, '(', span_size(name));
    const bool has_brackets = bracket && span_ends_with(name, ")");
    const Unit unit = import_unit(has_brackets ? (Span){bracket + 1, name.end - 1} : name);
    const bool is_known = span_equals(unit.name, "nanoseconds") || span_equals(unit.name, "bytes");
    return has_brackets || (is_known && span_size(name) > 1) ? unit : import_unit(span_of(""));
}

/* Whether the one metric that is wanted is none of these events. A formula may need any of them. */
static bool may_be_derived(const Import *import, Span names) {
    while (!span_is_empty(names)) {
        if (span_equals(span_take_word(&names), import->needs.only_metric)) {
            return false;
        }
    }
    return import->needs.only_metric[0] != '\0';
}

static bool read_events(CallgrindHeader *header, Import *import, Span names, Error *error) {
    const Span all = names;
    header->events.count = header->wanted_end = 0;
    while (!span_is_empty(names)) {
        const Span name = span_take_word(&names);
        const bool is_described = header->events.count == 0 && header->unit.start;
        const Unit unit = is_described ? import_unit(header->unit) : unit_of_event(name);
        CallgrindEvent event = {.scale = unit.scale};
        if (!import_dataset(import, name, unit.name, &event.dataset, error)) {
            return false;
        }
        ARRAY_EACH(earlier, &header->events) {
            if (earlier->dataset == event.dataset) {
                return FAIL(error, "the event %.*s is listed twice", SPAN_EXCERPT(name));
            }
        }
        event.is_wanted = event.dataset == 0 || !import->needs.only_metric ||
                          span_equals(name, import->needs.only_metric) ||
                          may_be_derived(import, all);
        ARRAY_PUSH(&header->events, event);
        header->wanted_end = event.is_wanted ? header->events.count : header->wanted_end;
    }
    if (header->events.count == 0) {
        return FAIL(error, "\"events:\" names no event");
    }
    header->before_part = import->totals.items[header->events.items[0].dataset];
    header->has_totals = header->has_summary = false;
    return true;
}

static bool read_positions(CallgrindHeader *header, Span kinds, Error *error) {
    header->line_position = CALLGRIND_MAX_POSITIONS;
    for (header->position_count = 0; !span_is_empty(kinds); header->position_count++) {
        const Span kind = span_take_word(&kinds);
        if (header->position_count == CALLGRIND_MAX_POSITIONS ||
            !(span_equals(kind, "line") || span_equals(kind, "instr") || span_equals(kind, "bb"))) {
            return FAIL(error, "positions are instr, bb and line, once each, not \"%.*s\"",
                        SPAN_EXCERPT(kind));
        }
        if (span_equals(kind, "line")) {
            header->line_position = header->position_count;
        }
    }
    return header->position_count > 0 || FAIL(error, "\"positions:\" names no position");
}

/* What the current part's cost lines add up to, in the file's own unit. */
static int64_t part_total(const CallgrindHeader *header, const Import *import) {
    const CallgrindEvent *first = &header->events.items[0];
    return (import->totals.items[first->dataset] - header->before_part) / first->scale;
}

static void read_totals(CallgrindHeader *header, Import *import, Span costs) {
    uint64_t stated = 0;
    header->has_totals = true;
    if (header->events.count == 0 || !callgrind_take_number(&costs, &stated)) {
        return;
    }
    const int64_t found = part_total(header, import);
    /* Some writers put the totals before the costs. */
    if (found > 0 && (uint64_t)found != stated && !header->has_wrong_totals) {
        header->has_wrong_totals = true;
        import_warn(import,
                    "The file gives its total as %" PRIu64 ", but its lines add up to %" PRId64 ".",
                    stated, found);
    }
}

static void read_command(Import *import, Span words) {
    StringIds *command = &import->profile->recording.command;
    for (bool is_first = command->count == 0; is_first && !span_is_empty(words);) {
        ARRAY_PUSH(command, import_string(import, span_take_word(&words)));
    }
}

bool callgrind_read_header(CallgrindHeader *header, Import *import, Span key, Span value,
                           Error *error) {
    uint64_t number = 0;
    callgrind_take_number(&(Span){value.start, value.end}, &number);
    if (span_equals(key, "events")) {
        return read_events(header, import, value, error);
    }
    if (span_equals(key, "positions")) {
        return read_positions(header, value, error);
    }
    if (span_equals(key, "version") && number > 1) {
        return FAIL(error, "it has version %" PRIu64 ", and Seam reads version 1", number);
    }
    if (span_equals(key, "pid") || span_equals(key, "thread")) {
        *(span_equals(key, "pid") ? &header->pid : &header->thread_number) = number;
        header->thread = 0;
    } else if (span_equals(key, "creator")) {
        header->creator = value;
    } else if (span_equals(key, "cmd")) {
        read_command(import, value);
    } else if (span_equals(key, "desc") && span_take(&value, "Unit:")) {
        header->unit = span_trim(value);
    } else if (span_equals(key, "event")) {
        ARRAY_PUSH(&header->formulas, span_take_until(&value, ':'));
    } else if (span_equals(key, "summary")) {
        header->has_summary = true;
        header->summary = number <= INT64_MAX ? (int64_t)number : INT64_MAX;
    } else if (span_equals(key, "totals")) {
        read_totals(header, import, value);
    }
    return true;
}

ThreadId callgrind_thread(CallgrindHeader *header, Import *import) {
    if (!header->thread) {
        OWNED_STRING name = header->thread_number
                                ? memory_format("thread %" PRIu64, header->thread_number)
                                : memory_format("(all)");
        header->thread = import_thread(import, (uint32_t)header->pid, 0,
                                       profile_add_string(import->profile, name));
    }
    return header->thread;
}

static const Dataset *find_event(Import *import, Span name) {
    const StringId metric = import_string(import, span_trim(name));
    return profile_dataset(import->profile, profile_string(import->profile, metric));
}

/* A term is "Ir", "10 Ir" or "10 * Ir". */
static bool add_term(CallGraph *graph, size_t dataset, Span term, Error *error) {
    uint64_t factor = 0;
    term = span_trim(term);
    factor = callgrind_take_number(&term, &factor) ? factor : 1;
    span_skip_blanks(&term);
    span_take(&term, "*");
    const Dataset *source = find_event(graph->import, term);
    if (!source || factor > INT64_MAX) {
        return FAIL(error, "\"%.*s\" is no multiple of an event", SPAN_EXCERPT(span_trim(term)));
    }
    return call_graph_add_multiple(graph, dataset,
                                   (size_t)(source - graph->import->profile->datasets.items),
                                   (int64_t)factor, error);
}

static bool add_derived_event(CallGraph *graph, Span formula, size_t *terms, Error *error) {
    const Span name = span_trim(span_take_until(&formula, '='));
    size_t dataset = 0;
    if (span_is_empty(formula) || find_event(graph->import, name)) {
        return true;
    }
    bool is_added = import_dataset(graph->import, name, span_of("count"), &dataset, error);
    while (is_added && !span_is_empty(formula)) {
        is_added =
            ++*terms <= MAX_FORMULA_TERMS
                ? add_term(graph, dataset, span_take_until(&formula, '+'), error)
                : FAIL(error, "formulas have more terms than the limit of %d", MAX_FORMULA_TERMS);
    }
    return is_added || FAIL(error, "is malformed in the formula of the event %.*s: %s",
                            SPAN_EXCERPT(name), error->message);
}

/* The format needs no last line, but some writers always give one. */
static bool check_ending(const CallgrindHeader *header, Import *import, const LineReader *lines,
                         Error *error) {
    const bool ends_in_totals = span_starts_with(header->creator, "callgrind-") ||
                                span_starts_with(header->creator, "seam ");
    if (ends_in_totals && !header->has_totals) {
        if (line_reader_is_cut(lines) ||
            (header->has_summary && header->summary > part_total(header, import))) {
            return FAIL(error, "is cut short at line %zu: it ends before its \"totals:\"",
                        lines->number);
        }
        import_warn(import, "The file has no \"totals:\" line, so it may be cut short.");
    }
    if (span_starts_with(header->creator, "xdebug") && !header->has_summary) {
        import_warn(import, "The file has no \"summary:\" line, so it may be cut short.");
    }
    return true;
}

bool callgrind_finish_header(const CallgrindHeader *header, CallGraph *graph,
                             const LineReader *lines, Error *error) {
    size_t terms = 0;
    if (header->events.count == 0) {
        return FAIL(error, "is cut short at line %zu: it ends before its \"events:\"",
                    lines->number);
    }
    ARRAY_EACH(formula, &header->formulas) {
        if (!add_derived_event(graph, *formula, &terms, error)) {
            return false;
        }
    }
    return check_ending(header, graph->import, lines, error);
}
