/* Folded stacks: "main;parse;lex 1200", a stack from its root and then its value. */
#include "formats/folded/readers.h"
#include "formats/import/line_reader.h"
#include "formats/json/detect.h"

typedef struct Folded {
    Import *import;
    Interner frames; /* from a frame's text to its LocationId */
    ThreadId thread;
    int decimals;
    /* Sorted lines share most of their frames with the line before. */
    Span previous;
    ARRAY(StackId) stacks; /* of each of its frames */
    ARRAY(Span) names;     /* of the frames that it does not share */
} Folded;

static bool is_value(Span word) {
    int64_t value = 0;
    if (span_take_decimal(&word, 0, &value)) {
        return span_is_empty(word);
    }
    return !span_is_empty(word) && strspn(word.start, "0123456789") >= span_size(word);
}

/* Leaves the stack in `line`. */
static bool take_value(Span *line, Span *value) {
    *value = span_take_last_word(line);
    return !span_is_empty(*line) && is_value(*value);
}

/* A frame may start with "#" too, as Ruby's "#<Class:Foo>" does. */
static bool is_remark(Span line) {
    Span value;
    line = span_trim(line);
    return span_is_empty(line) || span_starts_with(line, "# ") ||
           (span_starts_with(line, "#") && !take_value(&line, &value));
}

/* Steps to the first stack, and counts the lines before it that are not remarks. */
static bool find_first_stack(LineReader *lines, size_t *title_lines) {
    for (*title_lines = 0; *title_lines <= MAX_TITLE_LINES && line_reader_next(lines);) {
        Span line = lines->line;
        Span value;
        if (is_remark(line)) {
            continue;
        }
        if (take_value(&line, &value) || memchr(line.start, ';', span_size(line))) {
            return true;
        }
        ++*title_lines;
    }
    return false;
}

/* Many texts have a line that ends in a number, so half of the lines must, or one have frames. */
bool folded_recognize(const Bytes *contents) {
    LineReader lines = line_reader_peek(contents);
    size_t others = 0;
    size_t stacks = 0;
    if (json_is_likely(contents) || memchr(lines.rest.start, '\0', span_size(lines.rest)) ||
        !find_first_stack(&lines, &others)) {
        return false;
    }
    Span first = lines.line;
    Span value;
    if (take_value(&first, &value) && memchr(first.start, ';', span_size(first))) {
        return true;
    }
    do {
        Span line = lines.line;
        if (!is_remark(line)) {
            ++*(take_value(&line, &value) ? &stacks : &others);
        }
    } while (line_reader_next(&lines));
    return stacks >= others;
}

/* The decimals of the finest unit that the values need. */
static int count_decimals(LineReader lines) {
    int decimals = 0;
    do {
        Span line = lines.line;
        const Span value = span_take_last_word(&line);
        const int needed = is_remark(lines.line) ? 0 : import_decimals(value);
        decimals = MAX(decimals, needed);
    } while (decimals < 6 && line_reader_next(&lines));
    return decimals;
}

/* The marks that flame graphs color by. A frame that has one is the same function without it. */
static void take_mark(Span *name, Location *location) {
    static const struct {
        const char *text;
        SeamLayer layer;
        bool is_inlined;
    } marks[] = {{"_[k]", SEAM_LAYER_KERNEL, false}, {"_[j]", SEAM_LAYER_JIT, false},
                 {"_[i]", SEAM_LAYER_JIT, true},     {"_[1]", SEAM_LAYER_JIT, false},
                 {"_[0]", SEAM_LAYER_SCRIPT, false}, {NULL, 0, false}};
    for (size_t i = 0; marks[i].text; i++) {
        if (span_size(*name) > strlen(marks[i].text) && span_ends_with(*name, marks[i].text)) {
            name->end -= strlen(marks[i].text);
            location->layer = marks[i].layer;
            location->is_inlined = marks[i].is_inlined;
            return;
        }
    }
}

static LocationId location_of(Folded *folded, Span name) {
    LocationId *id = interner_put(&folded->frames, name.start, span_size(name));
    if (!*id) {
        Location *location = &(Location){.layer = SEAM_LAYER_NATIVE};
        take_mark(&name, location);
        const uint32_t layer =
            location->layer == SEAM_LAYER_JIT ? SEAM_LAYER_SCRIPT : location->layer;
        location->function =
            import_function(folded->import, (Function){.name = import_string(folded->import, name),
                                                       .layer = layer});
        *id = builder_location(&folded->import->builder, location);
    }
    return *id;
}

/* Takes the frames that the line before has too, and gives their stack. */
static StackId take_shared_frames(Folded *folded, Span *frames) {
    Span previous = folded->previous;
    size_t shared = 0;
    folded->previous = *frames;
    for (; shared < folded->stacks.count; shared++) {
        const size_t size = span_size(span_take_until(&(Span){previous.start, previous.end}, ';'));
        if (size >= span_size(previous) || size >= span_size(*frames) ||
            memcmp(previous.start, frames->start, size + 1) != 0) {
            break;
        }
        previous.start += size + 1;
        frames->start += size + 1;
    }
    folded->stacks.count = shared;
    return shared ? *ARRAY_LAST(&folded->stacks) : 0;
}

static bool read_line(Folded *folded, Span line, Error *error) {
    Span text;
    Entry entry = {.thread = folded->thread};
    if (!take_value(&line, &text)) {
        return FAIL(error, "a stack must be followed by a space and a number");
    }
    if (!span_take_decimal(&text, folded->decimals, &entry.value)) {
        return FAIL(error, "%.*s is larger than the limit of 2^63 - 1", SPAN_EXCERPT(text));
    }
    entry.stack = take_shared_frames(folded, &line);
    folded->names.count = 0;
    while (!span_is_empty(line) && folded->names.count <= PROFILE_MAX_DEPTH) {
        ARRAY_PUSH(&folded->names, span_take_until(&line, ';'));
    }
    interner_prefetch(&folded->frames, folded->names.items, folded->names.count);
    ARRAY_EACH(name, &folded->names) {
        const LocationId frame = location_of(folded, *name);
        if (!import_push_id(folded->import, &entry.stack, frame, error)) {
            return false;
        }
        ARRAY_PUSH(&folded->stacks, entry.stack);
    }
    entry.samples = folded->decimals == 0 && entry.value <= UINT32_MAX ? (uint32_t)entry.value : 0;
    return import_entry(folded->import, 0, entry, error);
}

/*
 * The format does not say whether it counts samples, or weighs stacks by time or size. Counts of
 * samples are small, and have no common factor; among many stacks, some were hardly ever seen.
 */
static bool has_weights(const Dataset *dataset, int64_t total) {
    const int64_t most_samples = 100000000; /* a day on one processor, at 1 kHz */
    enum { LARGE_TOTAL = 1000000, LARGE_VALUE = 1000, MANY_STACKS = 16, RARE_STACK = 50 };
    const int64_t count = (int64_t)dataset->entries.count;
    int64_t smallest = INT64_MAX;
    uint64_t divisor = 0;
    ARRAY_EACH(entry, &dataset->entries) {
        smallest = MIN(smallest, entry->value);
        divisor = common_divisor(entry->value, divisor);
    }
    return total > most_samples || (total > LARGE_TOTAL && total / count > LARGE_VALUE) ||
           (count > 1 && divisor >= LARGE_VALUE) ||
           (count >= MANY_STACKS && (divisor > 1 || smallest > RARE_STACK));
}

/* Austin's samples, which are in microseconds or bytes, start "P7;T7" even without its header. */
static bool is_austins(Span line) {
    uint64_t pid = 0;
    return span_take(&line, "P") && span_take_unsigned(&line, &pid) && span_take(&line, ";T");
}

bool folded_import(const Bytes *contents, Import *import, Error *error) {
    LineReader lines = line_reader_open(contents);
    size_t title_lines = 0;
    size_t dataset = 0;
    find_first_stack(&lines, &title_lines);
    if (title_lines > 0) {
        import_warn(import, "The text before line %zu has no stack, and is left out.",
                    lines.number);
    }
    Folded folded = {.import = import,
                     .frames = INTERNER_OF(LocationId),
                     .thread = import_only_thread(import),
                     .decimals = count_decimals(lines)};
    const bool is_weighted = is_austins(lines.line);
    bool is_read = import_dataset(import, span_of("count"),
                                  span_of(unit_with_decimals(folded.decimals)), &dataset, error);
    do {
        is_read = is_read && (is_remark(lines.line) || read_line(&folded, lines.line, error));
    } while (is_read && line_reader_next(&lines));
    Dataset *counts = &import->profile->datasets.items[dataset];
    if (is_weighted || has_weights(counts, import->totals.items[dataset])) {
        ARRAY_EACH(entry, &counts->entries)
            entry->samples = 0;
    }
    interner_free(&folded.frames);
    ARRAY_FREE(&folded.stacks);
    ARRAY_FREE(&folded.names);
    return is_read || line_reader_blame(&lines, error);
}
