#include "formats/callgrind/callgrind.h"

#include "base/mapping.h"
#include "formats/callgrind/names.h"
#include "formats/callgrind/numbers.h"
#include "formats/callgrind/readers.h"

enum { BYTES_FOR_A_PLACE = 16 }; /* in a file that repeats none */

typedef struct Callgrind {
    Import *import;
    CallgrindHeader header;
    CallGraph graph;
    CallgrindNames names;
    GraphName name;       /* from ob=, fl= and fn= */
    GraphPlace place;     /* its file follows fi= and fe= too */
    LocationId location;  /* of `place`, or zero if that must be looked up */
    CallgrindCosts costs; /* of the last line that had any */
    /* The next call. */
    GraphTarget target;
    bool has_target_object;
    bool has_target_function;
    bool is_in_call; /* the next cost line is a call's */
    uint64_t calls;
} Callgrind;

static Span take_key(Span *line) {
    Span key = {line->start, line->start};
    while (key.end < line->end && (*key.end | 0x20) >= 'a' && (*key.end | 0x20) <= 'z') {
        key.end++;
    }
    line->start = key.end;
    return key;
}

/* Comments, and the line that Xdebug puts between runs. */
static inline bool is_remark(Span line) {
    return span_is_empty(line) || *line.start == '#' || span_starts_with(line, "====");
}

static bool is_title(Span line) {
    return !is_remark(line) &&
           (span_is_empty(take_key(&line)) || !(span_take(&line, ":") || span_take(&line, "=")));
}

bool callgrind_recognize(const Bytes *contents) {
    LineReader lines = line_reader_peek(contents);
    for (int titles = 0; titles <= MAX_TITLE_LINES && line_reader_next(&lines);) {
        const Span line = span_trim(lines.line);
        if (span_equals(line, "# callgrind format") || span_starts_with(line, "events:") ||
            span_starts_with(line, "fn=") || span_starts_with(line, "creator: callgrind")) {
            return true;
        }
        titles += is_title(line);
    }
    return false;
}

static uint32_t line_in_range(const CallgrindHeader *header, uint64_t line) {
    return header->line_position < header->position_count && line <= UINT32_MAX ? (uint32_t)line
                                                                                : 0;
}

static bool finish_call(Callgrind *reader, uint32_t *edge, Error *error) {
    GraphTarget target = reader->target;
    target.name.object = reader->has_target_object ? target.name.object : reader->name.object;
    target.name.file = target.is_file_assumed ? reader->place.file : target.name.file;
    reader->is_in_call = reader->has_target_object = false;
    reader->target.is_file_assumed = true;
    return call_graph_call(&reader->graph, reader->location, &target, reader->calls, edge, error);
}

/* The first line of costs after any other line needs these. */
static bool begin_costs(Callgrind *reader, Error *error) {
    if (reader->header.events.count == 0 || !reader->place.function) {
        return FAIL(error, "a cost comes before any \"%s\"",
                    reader->header.events.count == 0 ? "events:" : "fn=");
    }
    if (!reader->header.thread || !reader->place.thread) {
        if (reader->place.thread) {
            call_graph_repeat_function(&reader->graph); /* it goes on in another thread */
        }
        reader->place.thread = callgrind_thread(&reader->header, reader->import);
        reader->location = 0;
    }
    return true;
}

/* Adds `costs` to their place, or to the call that they belong to. */
static inline bool add_costs(Callgrind *reader, Error *error) {
    const CallgrindHeader *header = &reader->header;
    const uint32_t line = line_in_range(header, reader->costs.line);
    uint32_t edge = 0;
    if (!reader->location || reader->place.line != line) {
        reader->place.line = line;
        reader->location = call_graph_place(&reader->graph, &reader->place);
    }
    if (reader->is_in_call && !finish_call(reader, &edge, error)) {
        return false;
    }
    for (size_t i = 0; i < reader->costs.count && i < header->wanted_end; i++) {
        const CallgrindEvent *event = &header->events.items[i];
        int64_t cost = reader->costs.values[i];
        if (!event->is_wanted || cost == 0) {
            continue;
        }
        if (event->scale != 1 && !import_scale(&cost, event->scale, error)) {
            return false;
        }
        if (edge) {
            call_graph_add_inclusive(&reader->graph, event->dataset, edge, cost);
        } else if (!call_graph_add_self(&reader->graph, event->dataset, reader->location, cost,
                                        error)) {
            return false;
        }
    }
    return true;
}

/* Reads the current line, and as many after it as can be skimmed. */
static bool read_costs(Callgrind *reader, LineReader *lines, Error *error) {
    if (!begin_costs(reader, error) ||
        (!callgrind_skim_costs(&reader->header, lines->line.start, &reader->costs) &&
         !callgrind_parse_costs(&reader->header, span_trim(lines->line), &reader->costs, error))) {
        return false;
    }
    while (add_costs(reader, error)) {
        const char *next = callgrind_skim_costs(&reader->header, lines->rest.start, &reader->costs);
        if (!next) {
            return true;
        }
        line_reader_skip_to(lines, next);
    }
    return false;
}

static bool read_call(Callgrind *reader, Span text, Error *error) {
    uint64_t line = reader->costs.line;
    span_skip_blanks(&text);
    if (!reader->has_target_function) {
        return FAIL(error, "\"calls=\" comes before any \"cfn=\"");
    }
    if (!callgrind_take_word(&text, &reader->calls)) {
        return FAIL(error, "\"calls=\" needs a count");
    }
    const bool has_position = !span_is_empty(text);
    if (has_position && !callgrind_take_positions(&reader->header, &text, &line, error)) {
        return false;
    }
    reader->is_in_call = true;
    reader->target.line = has_position ? line_in_range(&reader->header, line) : 0;
    return true;
}

static bool read_function(Callgrind *reader, Span text, Error *error) {
    if (!callgrind_read_name(&reader->names, text, NAME_OF_FUNCTION, &reader->name.name, error)) {
        return false;
    }
    reader->place.function = call_graph_function(&reader->graph, &reader->name);
    reader->place.file = reader->name.file;
    reader->place.thread = 0;
    mapping_release(text.start);
    return true;
}

/* A line of the form "key=text". Jumps have no cost, but may number a name. */
static bool read_specification(Callgrind *reader, Span key, Span text, Error *error) {
    StringId unused = 0;
    if (span_equals(key, "fn")) {
        return read_function(reader, text, error);
    }
    if (span_equals(key, "calls")) {
        return read_call(reader, text, error);
    }
    if (span_equals(key, "cfn")) {
        reader->has_target_function = true;
        return callgrind_read_name(&reader->names, text, NAME_OF_FUNCTION,
                                   &reader->target.name.name, error);
    }
    if (span_equals(key, "cfi") || span_equals(key, "cfl")) {
        reader->target.is_file_assumed = false;
        return callgrind_read_name(&reader->names, text, NAME_OF_FILE, &reader->target.name.file,
                                   error);
    }
    if (span_equals(key, "fl") || span_equals(key, "fi") || span_equals(key, "fe")) {
        const bool is_read =
            callgrind_read_name(&reader->names, text, NAME_OF_FILE, &reader->place.file, error);
        reader->name.file = span_equals(key, "fl") ? reader->place.file : reader->name.file;
        reader->location = 0;
        return is_read;
    }
    if (span_equals(key, "cob")) {
        reader->has_target_object = true;
        return callgrind_read_name(&reader->names, text, NAME_OF_OBJECT,
                                   &reader->target.name.object, error);
    }
    if (span_equals(key, "ob")) {
        return callgrind_read_name(&reader->names, text, NAME_OF_OBJECT, &reader->name.object,
                                   error);
    }
    if (span_equals(key, "jfi") || span_equals(key, "jfn") || span_equals(key, "frfn")) {
        return callgrind_read_name(&reader->names, text,
                                   span_equals(key, "jfi") ? NAME_OF_FILE : NAME_OF_FUNCTION,
                                   &unused, error);
    }
    return span_equals(key, "jump") || span_equals(key, "jcnd") || span_equals(key, "rec") ||
           FAIL(error, "\"%.*s=\" is not part of the format", SPAN_EXCERPT(key));
}

static bool read_line(Callgrind *reader, LineReader *lines, const Span line, Error *error) {
    Span rest = line;
    const Span key = take_key(&rest);
    if (span_is_empty(key)) {
        return read_costs(reader, lines, error);
    }
    if (reader->is_in_call) {
        return FAIL(error, "a line of costs must follow \"calls=\"");
    }
    if (span_take(&rest, "=")) {
        return read_specification(reader, key, rest, error);
    }
    if (span_take(&rest, ":")) {
        return callgrind_read_header(&reader->header, reader->import, key, span_trim(rest), error);
    }
    return FAIL(error, "expected costs, \"key=\" or \"key:\", not \"%.*s\"", SPAN_EXCERPT(line));
}

static bool read_all(Callgrind *reader, LineReader *lines, Error *error) {
    for (bool is_above = true; line_reader_next(lines);) {
        const Span line = span_trim(lines->line);
        is_above = is_above && (is_remark(line) || is_title(line));
        if (!is_above && !is_remark(line) && !read_line(reader, lines, line, error)) {
            return line_reader_blame(lines, error);
        }
    }
    if (reader->is_in_call) {
        return FAIL(error, "is cut short at line %zu: a line of costs must follow \"calls=\"",
                    lines->number);
    }
    if (reader->costs.has_had_negatives) {
        import_warn(reader->import,
                    "Negative costs, such as memory that was freed, count as zero.");
    }
    return callgrind_finish_header(&reader->header, &reader->graph, lines, error);
}

bool callgrind_import(const Bytes *contents, Import *import, Error *error) {
    LineReader lines = line_reader_open(contents);
    Callgrind reader = {.import = import,
                        .names.import = import,
                        .header = {.position_count = 1, .creator = span_of("")},
                        .target.is_file_assumed = true};
    call_graph_init(&reader.graph, import, contents->count / BYTES_FOR_A_PLACE);
    const bool is_read = read_all(&reader, &lines, error);
    callgrind_free_names(&reader.names);
    if (is_read) {
        call_graph_finish(&reader.graph);
    }
    call_graph_free(&reader.graph);
    ARRAY_FREE(&reader.header.events);
    ARRAY_FREE(&reader.header.formulas);
    return is_read;
}
