/* JSON to a stream. Those that take a `key` write a member, or with NULL an array's item. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <yajl/yajl_gen.h>

#include "base/array.h"

/* Opens the outermost object. */
yajl_gen json_begin(FILE *stream, bool is_indented);

/* Closes it, and frees `json`. */
void json_end(yajl_gen json);

/* A key or a value. Bytes that are not UTF-8 become \xNN. */
void json_text(yajl_gen json, const char *text);

void json_integer(yajl_gen json, const char *key, int64_t value);
void json_boolean(yajl_gen json, const char *key, bool value);

/* `format` must give a JSON number. */
__attribute__((format(printf, 3, 4))) void json_number(yajl_gen json, const char *key,
                                                       const char *format, ...);

/* Zero and the empty string are unknown, and so absent. */
void json_known(yajl_gen json, const char *key, int64_t value);
void json_string(yajl_gen json, const char *key, const char *text);

/* An array of them, which it frees. */
void json_strings(yajl_gen json, const char *key, Strings strings);

void json_open_map(yajl_gen json, const char *key);
void json_open_array(yajl_gen json, const char *key);
