#include "base/json_writer.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

static void print(void *stream, const char *text, size_t length) {
    fwrite_unlocked(text, 1, length, stream);
}

yajl_gen json_begin(FILE *stream, bool is_indented) {
    yajl_gen json = memory_checked(yajl_gen_alloc(NULL));
    yajl_gen_config(json, yajl_gen_print_callback, print, stream);
    yajl_gen_config(json, yajl_gen_beautify, is_indented);
    yajl_gen_config(json, yajl_gen_indent_string, "  ");
    yajl_gen_map_open(json);
    return json;
}

void json_end(yajl_gen json) {
    yajl_gen_map_close(json);
    yajl_gen_free(json);
}

void json_text(yajl_gen json, const char *text) {
    OWNED_STRING repaired = text_repair(text);
    yajl_gen_string(json, (const unsigned char *)repaired, strlen(repaired));
}

/* Keys are the program's own words, and need no repair. */
static void put_key(yajl_gen json, const char *key) {
    if (key) {
        yajl_gen_string(json, (const unsigned char *)key, strlen(key));
    }
}

void json_integer(yajl_gen json, const char *key, int64_t value) {
    put_key(json, key);
    yajl_gen_integer(json, value);
}

void json_boolean(yajl_gen json, const char *key, bool value) {
    put_key(json, key);
    yajl_gen_bool(json, value);
}

void json_number(yajl_gen json, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING number = memory_vformat(format, arguments);
    va_end(arguments);
    put_key(json, key);
    yajl_gen_number(json, number, strlen(number));
}

void json_known(yajl_gen json, const char *key, int64_t value) {
    if (value) {
        json_integer(json, key, value);
    }
}

void json_string(yajl_gen json, const char *key, const char *text) {
    if (text[0]) {
        put_key(json, key);
        json_text(json, text);
    }
}

void json_strings(yajl_gen json, const char *key, Strings strings) {
    json_open_array(json, key);
    ARRAY_EACH(string, &strings)
        json_text(json, *string);
    yajl_gen_array_close(json);
    strings_free(&strings);
}

void json_open_map(yajl_gen json, const char *key) {
    put_key(json, key);
    yajl_gen_map_open(json);
}

void json_open_array(yajl_gen json, const char *key) {
    put_key(json, key);
    yajl_gen_array_open(json);
}
