/*
 * The CPU profile of gperftools. It is words of the profiled machine: a header, then for each stack
 * a count, a depth and its addresses from the innermost, then a trailer. The text of
 * /proc/self/maps follows.
 */
#include <inttypes.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/progress.h"
#include "formats/pprof/readers.h"

/* The header: 0, the number of words after this one, a version, the period, and padding. */
enum { HEADER_LENGTH = 1, HEADER_VERSION, HEADER_PERIOD, HEADER_WORDS = 5 };

typedef struct Words {
    const unsigned char *bytes;
    size_t size; /* of one */
    size_t count;
    bool is_big_endian;
} Words;

typedef struct Mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;
    ModuleId module;
} Mapping;

typedef struct Gperftools {
    Import *import;
    Words words;
    ARRAY(Mapping) mappings; /* by start */
    Interner locations;      /* from an address to its LocationId */
} Gperftools;

static uint64_t word_at(const Words *words, size_t index) {
    const unsigned char *bytes = words->bytes + index * words->size;
    uint64_t word = 0;
    for (size_t i = 0; i < words->size; i++) {
        word = word << 8 | bytes[words->is_big_endian ? i : words->size - 1 - i];
    }
    return word;
}

static bool find_layout(const Bytes *contents, Words *words) {
    for (int layout = 0; layout < 4; layout++) {
        const size_t size = layout & 1 ? sizeof(uint32_t) : sizeof(uint64_t);
        *words = (Words){(const unsigned char *)contents->items, size, contents->count / size,
                         layout >= 2};
        if (words->count > HEADER_VERSION && word_at(words, 0) == 0 &&
            word_at(words, HEADER_LENGTH) == HEADER_WORDS - 2 &&
            word_at(words, HEADER_VERSION) == 0) {
            return true;
        }
    }
    return false;
}

bool gperftools_recognize(const Bytes *contents) {
    Words words;
    return find_layout(contents, &words);
}

/* The trailer is a stack of one frame at address zero, which was never seen. */
static bool find_trailer(const Words *words, size_t *trailer, Error *error) {
    size_t at = HEADER_WORDS;
    while (at + 2 < words->count && word_at(words, at + 1) <= words->count - at - 2) {
        if (word_at(words, at) == 0 && word_at(words, at + 1) == 1 && word_at(words, at + 2) == 0) {
            *trailer = at;
            return true;
        }
        at += 2 + word_at(words, at + 1);
    }
    return FAIL(error,
                "is cut short at offset %zu: it has no trailer, which is written when the "
                "program ends",
                (at < words->count ? at : words->count) * words->size);
}

static int compare_mappings(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(((const Mapping *)left)->start, ((const Mapping *)right)->start);
}

/* "START-END PERMISSIONS OFFSET DEVICE INODE PATH". Other lines are to be ignored. */
static void read_mappings(Gperftools *reader, Span text) {
    while (!span_is_empty(text)) {
        Span line = span_take_until(&text, '\n');
        Span range = span_take_word(&line);
        const Span permissions = span_take_word(&line);
        Span offset = span_take_word(&line);
        Mapping mapping = {0};
        span_take_word(&line);
        Span inode = span_take_word(&line);
        if (span_take_hexadecimal(&range, &mapping.start) && span_take(&range, "-") &&
            span_take_hexadecimal(&range, &mapping.end) &&
            span_take_hexadecimal(&offset, &mapping.offset) &&
            memchr(permissions.start, 'x', span_size(permissions))) {
            Module module = {.path = import_string(reader->import, span_trim(line))};
            span_take_unsigned(&inode, &module.inode);
            mapping.module = module.path ? builder_module(&reader->import->builder, &module) : 0;
            ARRAY_PUSH(&reader->mappings, mapping);
        }
    }
    ARRAY_SORT(&reader->mappings, compare_mappings, NULL);
}

static LocationId location_of(Gperftools *reader, uint64_t address) {
    LocationId *id = interner_put(&reader->locations, &address, sizeof address);
    if (!*id) {
        const Mapping *mapping =
            ARRAY_LAST_UP_TO(&reader->mappings, &(Mapping){.start = address}, compare_mappings);
        const bool is_mapped = mapping && address < mapping->end;
        *id = import_address(reader->import, address, is_mapped ? mapping->module : 0,
                             is_mapped ? address - mapping->start + mapping->offset : 0);
    }
    return *id;
}

static bool read_stack(Gperftools *reader, size_t at, int64_t period, Error *error) {
    const uint64_t count = word_at(&reader->words, at);
    Entry entry = {.value = (int64_t)count,
                   .thread = import_only_thread(reader->import),
                   .samples = (uint32_t)count};
    if (count > UINT32_MAX) {
        return FAIL(error, "a stack has more samples than the limit of 2^32 - 1");
    }
    for (size_t depth = word_at(&reader->words, at + 1); depth > 0; depth--) {
        /* A caller's address is the one after its call. */
        const uint64_t address = word_at(&reader->words, at + 1 + depth) - (depth > 1);
        if (!import_push_id(reader->import, &entry.stack, location_of(reader, address), error)) {
            return false;
        }
    }
    entry.stack = import_rooted(reader->import, entry.stack);
    return import_scale(&entry.value, period, error) &&
           import_entry(reader->import, 0, entry, error);
}

static bool read_stacks(Gperftools *reader, size_t trailer, Error *error) {
    const Words *words = &reader->words;
    const uint64_t period = word_at(words, HEADER_PERIOD); /* in microseconds */
    size_t dataset = 0;
    if (period == 0 || period > UINT32_MAX) {
        return FAIL(error, "is malformed at offset %zu: its period is %" PRIu64 " µs",
                    HEADER_PERIOD * words->size, period);
    }
    import_dataset(reader->import, span_of("cpu"), span_of("nanoseconds"), &dataset, error);
    for (size_t at = HEADER_WORDS; at < trailer; at += 2 + word_at(words, at + 1)) {
        progress_advance(at * words->size);
        if (!read_stack(reader, at, (int64_t)period * MICROSECOND, error)) {
            return FAIL(error, "is malformed at offset %zu: %s", at * words->size, error->message);
        }
    }
    return true;
}

bool gperftools_import(const Bytes *contents, Import *import, Error *error) {
    Gperftools reader = {.import = import, .locations = INTERNER_OF(LocationId)};
    size_t trailer = 0;
    find_layout(contents, &reader.words);
    if (!find_trailer(&reader.words, &trailer, error)) {
        return false;
    }
    read_mappings(&reader, (Span){contents->items + (trailer + 3) * reader.words.size,
                                  contents->items + contents->count});
    const bool is_read = read_stacks(&reader, trailer, error);
    ARRAY_FREE(&reader.mappings);
    interner_free(&reader.locations);
    return is_read;
}
