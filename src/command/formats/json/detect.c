#include "formats/json/detect.h"

#include <yajl/yajl_parse.h>

#include "base/memory.h"
#include "formats/import/line_reader.h"

static Span skip_space(Span text) {
    while (!span_is_empty(text) && (is_blank(*text.start) || *text.start == '\n')) {
        text.start++;
    }
    return text;
}

bool json_is_likely(const Bytes *contents) {
    Span text = skip_space(text_of(contents));
    if (span_take(&text, "[")) {
        text = skip_space(text);
        if (span_starts_with(text, "]")) {
            return true;
        }
    }
    if (!span_take(&text, "{")) {
        return false;
    }
    text = skip_space(text);
    return span_is_empty(text) || *text.start == '"' || *text.start == '}';
}

typedef struct Scan {
    size_t depth;
    JsonFormat format;
} Scan;

static int scan_deeper(void *scan) {
    return ++((Scan *)scan)->depth <= JSON_MAX_NESTING;
}

static int scan_shallower(void *scan) {
    ((Scan *)scan)->depth--;
    return true;
}

static int scan_key(void *context, const unsigned char *text, size_t size) {
    static const struct {
        const char *key;
        size_t depth;
        JsonFormat format;
    } telling[] = {
        {"nodes", 1, JSON_CPUPROFILE},          {"head", 1, JSON_CPUPROFILE},
        {"hitCount", 2, JSON_CPUPROFILE},       {"selfSize", 2, JSON_HEAPPROFILE},
        {"node_fields", 3, JSON_HEAP_SNAPSHOT}, {"shared", 1, JSON_SPEEDSCOPE},
        {"profiles", 1, JSON_SPEEDSCOPE},       {"missed_samples", 1, JSON_STACKPROF},
        {"traceEvents", 1, JSON_TRACE},         {"preprocessedProfileVersion", 2, JSON_FIREFOX},
        {"stackTable", 3, JSON_FIREFOX},        {"stackTable", 4, JSON_FIREFOX},
    };
    Scan *scan = context;
    const Span key = {(const char *)text, (const char *)text + size};
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        if (scan->depth == telling[i].depth && span_equals(key, telling[i].key)) {
            scan->format = telling[i].format;
            return span_equals(key, "head"); /* two of V8's profiles have one */
        }
    }
    return true;
}

JsonFormat json_format(const Bytes *contents) {
    static const yajl_callbacks callbacks = {.yajl_start_map = scan_deeper,
                                             .yajl_map_key = scan_key,
                                             .yajl_end_map = scan_shallower,
                                             .yajl_start_array = scan_deeper,
                                             .yajl_end_array = scan_shallower};
    const Span text = skip_space(text_of(contents));
    Scan scan = {0};
    if (!json_is_likely(contents)) {
        return JSON_UNKNOWN;
    }
    if (span_starts_with(text, "[")) {
        return JSON_TRACE;
    }
    yajl_handle handle = memory_checked(yajl_alloc(&callbacks, NULL, &scan));
    yajl_config(handle, yajl_dont_validate_strings, 1);
    yajl_parse(handle, (const unsigned char *)text.start, span_size(text));
    yajl_free(handle);
    return scan.format;
}
