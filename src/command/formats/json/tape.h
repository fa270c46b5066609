/*
 * A JSON document as one array of its values in order, at twelve bytes each. A value is a pointer
 * into that array. Every function takes NULL, as a value that is absent.
 */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"

typedef enum JsonKind {
    JSON_OTHER,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} JsonKind;

/* In an object, each member is a string and then its value. */
typedef struct Json {
    uint32_t offset; /* in the text, or past its end in `unescaped` */
    uint32_t size;   /* of a text; of an array or object, how many values it holds at any depth */
    JsonKind kind;
} Json;

typedef struct JsonTape {
    Span text;
    ARRAY(Json) values;
    Bytes unescaped;
} JsonTape;

/*
 * An outermost array need not be closed, as the trace event format allows. Call json_free whether
 * or not this works. The message continues a sentence that starts with the file's name.
 */
bool json_parse(const Bytes *contents, JsonTape *tape, Error *error);
void json_free(JsonTape *tape);

static inline bool json_is(const Json *value, JsonKind kind) {
    return value && value->kind == kind;
}

/* The value after this one and all that it holds. */
static inline const Json *json_skip(const Json *value) {
    return value + 1 + (value->kind >= JSON_ARRAY ? value->size : 0);
}

/* An array's first item, or an object's first key. NULL if it has none, or is not of that kind. */
static inline const Json *json_first(const Json *container, JsonKind kind) {
    return json_is(container, kind) && container->size > 0 ? container + 1 : NULL;
}

/* What follows a value in its container, or NULL. */
static inline const Json *json_next(const Json *container, const Json *value) {
    return value && json_skip(value) < json_skip(container) ? json_skip(value) : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define JSON_EACH(item, array) \
    for (const Json *item = json_first(array, JSON_ARRAY); item; item = json_next(array, item))

/* A member's value is `key + 1`. */
#define JSON_EACH_KEY(key, object) \
    for (const Json *key = json_first(object, JSON_OBJECT); key; key = json_next(object, key + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Of a string or a number. It is empty for any other value. */
Span json_span(const JsonTape *tape, const Json *value);

const Json *json_member(const JsonTape *tape, const Json *object, const char *key);

/* The text of an object's member. */
static inline Span json_text_of(const JsonTape *tape, const Json *object, const char *key) {
    return json_span(tape, json_member(tape, object, key));
}

/* An item of an array that holds no arrays or objects, or NULL. */
static inline const Json *json_item(const Json *array, int64_t index) {
    return json_is(array, JSON_ARRAY) && (uint64_t)index < array->size ? array + 1 + index : NULL;
}

/* A number, or a string that holds one, times ten to the power of `decimals`. */
bool json_decimal(const JsonTape *tape, const Json *value, int decimals, int64_t *number);

/* An object's member as an integer, or `otherwise`. */
int64_t json_integer_or(const JsonTape *tape, const Json *object, const char *key,
                        int64_t otherwise);

/* Turns the cause in `error` into "is malformed at line 1, column 20: CAUSE". Gives false. */
bool json_blame(const JsonTape *tape, const Json *value, Error *error);

#define JSON_FAIL(tape, value, error, ...) \
    (error_format(error, __VA_ARGS__), json_blame(tape, value, error), false)
