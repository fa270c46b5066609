#include "formats/json/tape.h"

#include <yajl/yajl_parse.h>

#include "base/memory.h"
#include "base/progress.h"
#include "formats/import/line_reader.h"
#include "formats/json/detect.h"

typedef struct Parser {
    yajl_handle handle;
    JsonTape *tape;
    ARRAY(size_t) open; /* the containers, by index */
} Parser;

static int add_text(Parser *parser, const char *text, size_t size, JsonKind kind) {
    JsonTape *tape = parser->tape;
    size_t offset = (uintptr_t)text - (uintptr_t)tape->text.start;
    if (offset >= span_size(tape->text)) {
        offset = span_size(tape->text) + tape->unescaped.count;
        bytes_append(&tape->unescaped, text, size);
    }
    ARRAY_PUSH(&tape->values, (Json){(uint32_t)offset, (uint32_t)size, kind});
    return true;
}

static int add_number(void *parser, const char *text, size_t size) {
    return add_text(parser, text, size, JSON_NUMBER);
}

static int add_string(void *parser, const unsigned char *text, size_t size) {
    return add_text(parser, (const char *)text, size, JSON_STRING);
}

static void add_mark(Parser *parser, JsonKind kind) {
    const size_t end = yajl_get_bytes_consumed(parser->handle);
    ARRAY_PUSH(&parser->tape->values, (Json){.offset = end ? (uint32_t)end - 1 : 0, .kind = kind});
    progress_advance(end);
}

static int add_null(void *parser) {
    add_mark(parser, JSON_OTHER);
    return true;
}

static int add_boolean(void *parser, int value) {
    add_mark(parser, value ? JSON_TRUE : JSON_OTHER);
    return true;
}

static int open_container(Parser *parser, JsonKind kind) {
    ARRAY_PUSH(&parser->open, parser->tape->values.count);
    add_mark(parser, kind);
    return parser->open.count <= JSON_MAX_NESTING;
}

static int open_object(void *parser) {
    return open_container(parser, JSON_OBJECT);
}

static int open_array(void *parser) {
    return open_container(parser, JSON_ARRAY);
}

static int close_container(void *context) {
    Parser *parser = context;
    const size_t index = parser->open.items[--parser->open.count];
    parser->tape->values.items[index].size = (uint32_t)(parser->tape->values.count - index - 1);
    return true;
}

static bool fail_at(Span text, size_t offset, const char *state, Error *error) {
    size_t line = 1;
    Span before = {text.start, text.start + (offset < span_size(text) ? offset : span_size(text))};
    for (; memchr(before.start, '\n', span_size(before)); line++) {
        span_take_until(&before, '\n');
    }
    return FAIL(error, "is %s at line %zu, column %zu: %s", state, line, span_size(before) + 1,
                error->message);
}

static bool fail_to_parse(const Parser *parser, yajl_status status, Error *error) {
    const size_t end = yajl_get_bytes_consumed(parser->handle);
    unsigned char *message = memory_checked(yajl_get_error(parser->handle, 0, NULL, 0));
    if (status == yajl_status_client_canceled) {
        error_format(error, "it is nested deeper than the limit of %d", JSON_MAX_NESTING);
    } else {
        error_format(error, "JSON %.*s", (int)strcspn((char *)message, "\n"), message);
    }
    yajl_free_error(parser->handle, message);
    return fail_at(parser->tape->text, end ? end - 1 : 0, "malformed", error);
}

static bool finish(Parser *parser, Error *error) {
    const JsonTape *tape = parser->tape;
    if (parser->open.count == 1 && tape->values.items[0].kind == JSON_ARRAY) {
        return close_container(parser);
    }
    if (parser->open.count > 0 || tape->values.count == 0) {
        error_format(error, "its JSON has no end");
        return fail_at(tape->text, span_size(tape->text), "cut short", error);
    }
    return true;
}

bool json_parse(const Bytes *contents, JsonTape *tape, Error *error) {
    static const yajl_callbacks callbacks = {.yajl_null = add_null,
                                             .yajl_boolean = add_boolean,
                                             .yajl_number = add_number,
                                             .yajl_string = add_string,
                                             .yajl_start_map = open_object,
                                             .yajl_map_key = add_string,
                                             .yajl_end_map = close_container,
                                             .yajl_start_array = open_array,
                                             .yajl_end_array = close_container};
    *tape = (JsonTape){.text = text_of(contents)};
    Parser parser = {.tape = tape};
    parser.handle = memory_checked(yajl_alloc(&callbacks, NULL, &parser));
    /* Names that are not UTF-8 are escaped when they are shown. */
    yajl_config(parser.handle, yajl_dont_validate_strings, 1);
    const yajl_status status =
        yajl_parse(parser.handle, (const unsigned char *)tape->text.start, span_size(tape->text));
    const bool is_parsed =
        status == yajl_status_ok ? finish(&parser, error) : fail_to_parse(&parser, status, error);
    yajl_free(parser.handle);
    ARRAY_FREE(&parser.open);
    progress_step("building stacks", 0);
    return is_parsed;
}

void json_free(JsonTape *tape) {
    ARRAY_FREE(&tape->values);
    ARRAY_FREE(&tape->unescaped);
}

Span json_span(const JsonTape *tape, const Json *value) {
    if (!json_is(value, JSON_STRING) && !json_is(value, JSON_NUMBER)) {
        return span_of("");
    }
    const char *start = value->offset < span_size(tape->text)
                            ? tape->text.start + value->offset
                            : tape->unescaped.items + (value->offset - span_size(tape->text));
    return (Span){start, start + value->size};
}

const Json *json_member(const JsonTape *tape, const Json *object, const char *key) {
    const size_t size = strlen(key);
    JSON_EACH_KEY(each, object) {
        if (each->size == size && memcmp(json_span(tape, each).start, key, size) == 0) {
            return each + 1;
        }
    }
    return NULL;
}

bool json_decimal(const JsonTape *tape, const Json *value, int decimals, int64_t *number) {
    Span text = json_span(tape, value);
    return span_take_decimal(&text, decimals, number) && span_is_empty(text);
}

int64_t json_integer_or(const JsonTape *tape, const Json *object, const char *key,
                        int64_t otherwise) {
    int64_t number = 0;
    return json_decimal(tape, json_member(tape, object, key), 0, &number) ? number : otherwise;
}

bool json_blame(const JsonTape *tape, const Json *value, Error *error) {
    /* A string with escapes has no place in the text, so the value before it stands for it. */
    while (value && value->offset >= span_size(tape->text) && value > tape->values.items) {
        value--;
    }
    return fail_at(tape->text, value ? value->offset : 0, "malformed", error);
}
