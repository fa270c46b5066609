#include "formats/json/trace_spans.h"

#include "base/memory.h"

/* Where all else is equal, the file's order holds. */
static int compare_spans(const void *left, const void *right, void *context) {
    const TraceSpan *a = left;
    const TraceSpan *b = right;
    const bool is_longer_first = *(const bool *)context;
    int order = COMPARE(a->track, b->track);
    order = order ? order : COMPARE(a->start, b->start);
    order = order || !is_longer_first ? order : COMPARE(b->end, a->end);
    return order ? order : COMPARE(a->source, b->source);
}

/* The open spans of a track are a chain, and so are those of one name in it. */
typedef struct Chains {
    TraceSpans *spans;
    Interner innermost; /* from a ChainKey to a span's index plus one */
    uint32_t (*outer)[2];
} Chains;

typedef struct ChainKey {
    uint32_t track;
    StringId name; /* or zero */
} ChainKey;

static void open_span(Chains *chains, uint32_t index, StringId name) {
    const ChainKey key = {chains->spans->items[index].track, name};
    uint32_t *innermost = interner_put(&chains->innermost, &key, sizeof key);
    chains->outer[index][name != 0] = *innermost;
    *innermost = index + 1;
}

/* An end closes the innermost span of its name. If none has had that name, any name will do. */
static bool close_span(Chains *chains, const TraceSpan *end) {
    ChainKey key = {end->track, end->name};
    key.name = interner_find(&chains->innermost, &key, sizeof key) ? key.name : 0;
    uint32_t *innermost = interner_put(&chains->innermost, &key, sizeof key);
    while (*innermost && chains->spans->items[*innermost - 1].role != TRACE_BEGIN) {
        *innermost = chains->outer[*innermost - 1][key.name != 0];
    }
    if (*innermost) {
        chains->spans->items[*innermost - 1].end = end->start;
        chains->spans->items[*innermost - 1].role = TRACE_PAIRED;
    }
    return *innermost != 0;
}

void trace_spans_pair(TraceSpans *spans, int64_t trace_end, TraceFaults *faults) {
    Chains chains = {spans, INTERNER_OF(uint32_t),
                     memory_allocate(spans->count, sizeof *chains.outer)};
    ARRAY_SORT(spans, compare_spans, &(bool){false});
    ARRAY_EACH(span, spans) {
        if (span->role == TRACE_BEGIN) {
            interner_add(&chains.innermost, &(ChainKey){span->track, span->name}, sizeof(ChainKey));
        }
    }
    for (uint32_t index = 0; index < spans->count; index++) {
        TraceSpan *span = &spans->items[index];
        if (span->role == TRACE_BEGIN) {
            span->end = trace_end;
            open_span(&chains, index, 0);
        }
        if (span->role == TRACE_BEGIN && span->name) {
            open_span(&chains, index, span->name);
        }
        faults->unopened += span->role == TRACE_END && !close_span(&chains, span);
    }
    ARRAY_EACH(span, spans)
        faults->unclosed += span->role == TRACE_BEGIN;
    ARRAY_KEEP_IF(span, spans, span->role != TRACE_END);
    interner_free(&chains.innermost);
    free(chains.outer);
}

typedef struct OpenSpan {
    int64_t end;
    StackId stack;
} OpenSpan;

typedef struct Nesting {
    Import *import;
    size_t durations;
    size_t calls;
    ThreadId thread;
    int64_t now;
    ARRAY(OpenSpan) open;
} Nesting;

/* The time up to `time` is the innermost span's own. */
static bool advance(Nesting *nesting, int64_t time, Error *error) {
    Entry entry = {.time = nesting->now, .value = time - nesting->now, .thread = nesting->thread};
    if (time <= nesting->now) {
        return true;
    }
    nesting->now = time;
    entry.stack = nesting->open.count ? ARRAY_LAST(&nesting->open)->stack : 0;
    return !entry.stack || import_entry(nesting->import, nesting->durations, entry, error);
}

/* Rounded times make spans overlap, so it is enough that most of it lies inside. */
static bool is_inside(const TraceSpan *span, const OpenSpan *outer) {
    return span->start < outer->end && span->end - outer->end <= outer->end - span->start;
}

/* Closes the spans that `next` is not inside: all of them, if it is NULL. */
static bool close_spans(Nesting *nesting, const TraceSpan *next, TraceFaults *faults,
                        Error *error) {
    for (; nesting->open.count > 0; nesting->open.count--) {
        const OpenSpan *open = ARRAY_LAST(&nesting->open);
        faults->overlapping += next && next->start < open->end && next->end > open->end;
        if (next && is_inside(next, open)) {
            break;
        }
        if (!advance(nesting, next && next->start < open->end ? next->start : open->end, error)) {
            return false;
        }
    }
    return true;
}

static bool open_nested(Nesting *nesting, const TraceSpan *span, Error *error) {
    Import *import = nesting->import;
    const FunctionId function =
        import_function(import, (Function){.name = span->name, .layer = span->layer});
    const Location location = import_location(import, function, 0);
    Entry call = {.time = span->start,
                  .value = 1,
                  .thread = nesting->thread,
                  .stack = nesting->open.count ? ARRAY_LAST(&nesting->open)->stack : 0};
    if (!advance(nesting, span->start, error) ||
        !import_push(import, &call.stack, &location, error)) {
        return false;
    }
    ARRAY_PUSH(&nesting->open, (OpenSpan){span->end, call.stack});
    return import_entry(import, nesting->calls, call, error);
}

bool trace_spans_nest(TraceSpans *spans, Import *import, const JsonTape *tape, TraceFaults *faults,
                      Error *error) {
    Nesting nesting = {.import = import};
    bool is_nested =
        import_dataset(import, span_of("duration"), span_of("nanoseconds"), &nesting.durations,
                       error) &&
        import_dataset(import, span_of("calls"), span_of("count"), &nesting.calls, error);
    ARRAY_SORT(spans, compare_spans, &(bool){true});
    for (size_t i = 0; is_nested && i < spans->count; i++) {
        const TraceSpan *span = &spans->items[i];
        const TraceSpan *next =
            i + 1 < spans->count && span[1].track == span->track ? span + 1 : NULL;
        if (nesting.thread != span->track) {
            nesting.thread = span->track;
            nesting.now = span->start;
        }
        is_nested =
            (open_nested(&nesting, span, error) && close_spans(&nesting, next, faults, error)) ||
            json_blame(tape, span->source, error);
    }
    ARRAY_FREE(&nesting.open);
    return is_nested;
}
