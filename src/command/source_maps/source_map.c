#include "source_maps/source_map.h"

#include <yajl/yajl_parse.h>

#include "base/memory.h"

typedef struct Parser {
    SourceMap *map;
    size_t depth;
    char key[sizeof "sourcesContent"]; /* of the outermost object. A longer one is empty */
    char *mappings;
    bool has_sections;
} Parser;

/* ---- JSON ---- */

static int open_value(void *context) {
    ((Parser *)context)->depth++;
    return true;
}

static int close_value(void *context) {
    ((Parser *)context)->depth--;
    return true;
}

static int take_key(void *context, const unsigned char *text, size_t length) {
    Parser *parser = context;
    if (parser->depth == 1) {
        length = length < sizeof parser->key ? length : 0;
        *(char *)mempcpy(parser->key, text, length) = '\0';
        parser->has_sections |= strcmp(parser->key, "sections") == 0;
    }
    return true;
}

/* `text` is NULL for a null. */
static int take_string(void *context, const unsigned char *text, size_t length) {
    Parser *parser = context;
    SourceMap *map = parser->map;
    const char *key = parser->key;
    char *copy = text ? memory_checked(strndup((const char *)text, length)) : NULL;
    Strings *list = strcmp(key, "sources") == 0          ? &map->sources
                    : strcmp(key, "sourcesContent") == 0 ? &map->contents
                    : strcmp(key, "names") == 0          ? &map->names
                                                         : NULL;
    char **field = strcmp(key, "mappings") == 0     ? &parser->mappings
                   : strcmp(key, "sourceRoot") == 0 ? &map->root
                                                    : NULL;
    if (parser->depth == 2 && list) {
        ARRAY_PUSH(list, copy);
    } else if (parser->depth == 1 && field && !*field) {
        *field = copy;
    } else {
        free(copy);
    }
    return true;
}

static int take_null(void *context) {
    return take_string(context, NULL, 0);
}

static bool parse_json(Parser *parser, Span json) {
    static const yajl_callbacks callbacks = {.yajl_null = take_null,
                                             .yajl_string = take_string,
                                             .yajl_start_map = open_value,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = close_value,
                                             .yajl_start_array = open_value,
                                             .yajl_end_array = close_value};
    yajl_handle handle = memory_checked(yajl_alloc(&callbacks, NULL, parser));
    yajl_config(handle, yajl_dont_validate_strings, 1);
    const bool is_json =
        yajl_parse(handle, (const unsigned char *)json.start, span_size(json)) == yajl_status_ok &&
        yajl_complete_parse(handle) == yajl_status_ok;
    yajl_free(handle);
    return is_json;
}

/* ---- Mappings ---- */

/* A segment's fields. Each is a difference from the last segment that had it. */
enum { COLUMN, SOURCE, ORIGINAL_LINE, ORIGINAL_COLUMN, NAME, FIELD_COUNT };

/* Each base64 digit has five bits of the number, the lowest first. Its lowest bit is its sign. */
static bool add_number(const char **at, int64_t *sum) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { DIGIT_BITS = 5, GOES_ON = 1 << DIGIT_BITS, MOST_BITS = 35 };
    uint64_t number = 0;
    for (unsigned shift = 0; shift < MOST_BITS; shift += DIGIT_BITS) {
        const char *digit = memchr(digits, **at, sizeof digits - 1);
        if (!digit) {
            break;
        }
        ++*at;
        number |= (uint64_t)((digit - digits) % GOES_ON) << shift;
        if (digit - digits < GOES_ON) {
            *sum += number % 2 ? -(int64_t)(number / 2) : (int64_t)(number / 2);
            return *sum >= 0 && *sum <= INT32_MAX;
        }
    }
    return false;
}

static bool add_segment(SourceMap *map, const char **at, uint32_t line,
                        int64_t fields[FIELD_COUNT]) {
    size_t count = 0;
    for (; **at && **at != ',' && **at != ';'; count++) {
        if (count == FIELD_COUNT || !add_number(at, &fields[count])) {
            return false;
        }
    }
    const Mapping mapping = {line, fields[COLUMN], count > SOURCE ? fields[SOURCE] : -1,
                             fields[ORIGINAL_LINE], count > NAME ? fields[NAME] : -1};
    ARRAY_PUSH(&map->mappings, mapping);
    return (count == 1 || count >= NAME) && mapping.source < (int64_t)map->sources.count &&
           mapping.name < (int64_t)map->names.count;
}

static int compare_mappings(const void *left, const void *right, void *context) {
    (void)context;
    const Mapping *a = left;
    const Mapping *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->column, b->column);
}

static bool parse_mappings(SourceMap *map, const char *at) {
    int64_t fields[FIELD_COUNT] = {0};
    bool is_sorted = true;
    for (uint32_t line = 0; *at;) {
        const int64_t column = fields[COLUMN];
        if (*at == ';' || *at == ',') {
            line += *at == ';';
            fields[COLUMN] = *at++ == ';' ? 0 : column;
        } else if (add_segment(map, &at, line, fields)) {
            is_sorted &= fields[COLUMN] >= column;
        } else {
            return false;
        }
    }
    if (!is_sorted) {
        ARRAY_SORT(&map->mappings, compare_mappings, NULL);
    }
    return true;
}

bool source_map_parse(SourceMap *map, Span json, Error *error) {
    Parser parser = {.map = map};
    *map = (SourceMap){0};
    span_take(&json, "\xef\xbb\xbf");
    span_take(&json, ")]}'"); /* which keeps a browser from running it */
    const bool is_json = parse_json(&parser, json);
    OWNED_STRING mappings = parser.mappings;
    if (!is_json) {
        return FAIL(error, "it is not JSON");
    }
    if (parser.has_sections) {
        return FAIL(error, "it is an index map, which Seam does not read");
    }
    return (mappings && parse_mappings(map, mappings)) ||
           FAIL(error, "its mappings are missing or damaged");
}

void source_map_free(SourceMap *map) {
    free(map->root);
    strings_free(&map->sources);
    strings_free(&map->contents);
    strings_free(&map->names);
    ARRAY_FREE(&map->mappings);
    *map = (SourceMap){0};
}

const Mapping *source_map_find(const SourceMap *map, uint32_t line, uint32_t column) {
    const Mapping *items = map->mappings.items;
    const size_t count = ARRAY_COUNT_UP_TO(
        &map->mappings, (&(Mapping){.line = line, .column = column}), compare_mappings);
    if (count > 0 && items[count - 1].line == line) {
        return &items[count - 1];
    }
    return count < map->mappings.count && items[count].line == line ? &items[count] : NULL;
}
