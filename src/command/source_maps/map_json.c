#include "source_maps/map_json.h"

#include <yajl/yajl_parse.h>

#include "base/memory.h"

/* How deep a value is in its map: {"sections": [{"offset": {"line": 0}, "map": {}}]}. */
enum { IN_MAP = 1, IN_LIST, IN_SECTION, IN_OFFSET };

enum { MOST_NESTED_MAPS = 8 };

typedef struct Section {
    SourceMap map;
    bool has_map;
    uint32_t line;
    uint32_t column;
} Section;

/* A map whose object has not been closed yet. Its members may come in any order. */
typedef struct OpenMap {
    size_t depth;
    char keys[IN_OFFSET + 1][sizeof "sourcesContent"]; /* by depth. A longer one is empty */
    SourceMap own;
    char *root;
    char *mappings;
    bool is_index;
    SourceMap joined; /* its sections so far */
    Section section;
} OpenMap;

typedef struct Parser {
    OpenMap maps[MOST_NESTED_MAPS];
    OpenMap *innermost;
} Parser;

static bool has_key(const OpenMap *map, size_t depth, const char *key) {
    return strcmp(map->keys[depth], key) == 0;
}

static bool is_in_sections(const OpenMap *map, size_t depth) {
    return map->depth == depth && has_key(map, IN_MAP, "sections");
}

static void add_root(Strings *sources, const char *root) {
    ARRAY_EACH(source, sources) {
        if (*source && **source != '/' && !strstr(*source, "://")) {
            OWNED_STRING relative = *source;
            *source =
                memory_format("%s%s%s", root, strrchr(root, '\0')[-1] == '/' ? "" : "/", relative);
        }
    }
}

/* Moves what has been read to `result`. */
static bool finish_map(OpenMap *map, SourceMap *result) {
    SourceMap *read = map->is_index ? &map->joined : &map->own;
    *result = *read;
    *read = (SourceMap){0};
    if (map->is_index) {
        return true;
    }
    if (map->root && map->root[0]) {
        add_root(&result->sources, map->root);
    }
    return map->mappings && source_map_add_mappings(result, map->mappings);
}

static void free_map(OpenMap *map) {
    source_map_free(&map->own);
    source_map_free(&map->joined);
    source_map_free(&map->section.map);
    free(map->root);
    free(map->mappings);
    *map = (OpenMap){0};
}

/* ---- yajl's callbacks. Each returns false if the map is damaged ---- */

static int open_value(void *context) {
    Parser *parser = context;
    OpenMap *map = parser->innermost;
    if (is_in_sections(map, IN_SECTION) && has_key(map, IN_SECTION, "map")) {
        if (map->section.has_map || map == &parser->maps[MOST_NESTED_MAPS - 1]) {
            return false;
        }
        map = ++parser->innermost;
    }
    if (++map->depth < COUNT_OF(map->keys)) {
        map->keys[map->depth][0] = '\0';
    }
    return true;
}

static int close_value(void *context) {
    Parser *parser = context;
    OpenMap *map = parser->innermost;
    bool is_sound = true;
    if (map->depth == IN_MAP && map > parser->maps) {
        Section *section = &(--parser->innermost)->section;
        section->has_map = finish_map(map, &section->map);
        free_map(map);
        return section->has_map;
    }
    if (is_in_sections(map, IN_SECTION)) {
        is_sound = map->section.has_map;
        source_map_add_section(&map->joined, &map->section.map, map->section.line,
                               map->section.column);
        map->section = (Section){0};
    }
    map->depth--;
    return is_sound;
}

static int take_key(void *context, const unsigned char *text, size_t length) {
    OpenMap *map = ((Parser *)context)->innermost;
    if (map->depth < COUNT_OF(map->keys)) {
        length = length < sizeof map->keys[0] ? length : 0;
        *(char *)mempcpy(map->keys[map->depth], text, length) = '\0';
        map->is_index |= is_in_sections(map, IN_MAP);
    }
    return true;
}

static int take_number(void *context, const char *text, size_t length) {
    OpenMap *map = ((Parser *)context)->innermost;
    uint32_t *field = has_key(map, IN_OFFSET, "line")     ? &map->section.line
                      : has_key(map, IN_OFFSET, "column") ? &map->section.column
                                                          : NULL;
    if (!field || !is_in_sections(map, IN_OFFSET) || !has_key(map, IN_SECTION, "offset")) {
        return true;
    }
    OWNED_STRING digits = memory_checked(strndup(text, length));
    const double number = strtod(digits, NULL);
    const bool is_offset = number >= 0 && number <= INT32_MAX;
    *field = is_offset ? (uint32_t)number : 0;
    return is_offset;
}

/* `text` is NULL for a null. */
static int take_string(void *context, const unsigned char *text, size_t length) {
    OpenMap *map = ((Parser *)context)->innermost;
    char *copy = text ? memory_checked(strndup((const char *)text, length)) : NULL;
    Strings *list = has_key(map, IN_MAP, "sources")          ? &map->own.sources
                    : has_key(map, IN_MAP, "sourcesContent") ? &map->own.contents
                    : has_key(map, IN_MAP, "names")          ? &map->own.names
                                                             : NULL;
    char **field = has_key(map, IN_MAP, "mappings")     ? &map->mappings
                   : has_key(map, IN_MAP, "sourceRoot") ? &map->root
                                                        : NULL;
    if (map->depth == IN_LIST && list) {
        ARRAY_PUSH(list, copy);
    } else if (map->depth == IN_MAP && field && !*field) {
        *field = copy;
    } else {
        free(copy);
    }
    return true;
}

static int take_null(void *context) {
    return take_string(context, NULL, 0);
}

static yajl_status parse_json(Parser *parser, Span json) {
    static const yajl_callbacks callbacks = {.yajl_null = take_null,
                                             .yajl_number = take_number,
                                             .yajl_string = take_string,
                                             .yajl_start_map = open_value,
                                             .yajl_map_key = take_key,
                                             .yajl_end_map = close_value,
                                             .yajl_start_array = open_value,
                                             .yajl_end_array = close_value};
    yajl_handle handle = memory_checked(yajl_alloc(&callbacks, NULL, parser));
    yajl_config(handle, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(handle, (const unsigned char *)json.start, span_size(json));
    status = status == yajl_status_ok ? yajl_complete_parse(handle) : status;
    yajl_free(handle);
    return status;
}

bool map_json_parse(SourceMap *map, Span json, Error *error) {
    Parser parser = {.innermost = parser.maps};
    *map = (SourceMap){0};
    span_take(&json, "\xef\xbb\xbf");
    span_take(&json, ")]}'"); /* which keeps a browser from running it */
    const yajl_status status = parse_json(&parser, json);
    const bool is_sound = status == yajl_status_ok && finish_map(parser.maps, map);
    for (size_t i = 0; i < COUNT_OF(parser.maps); i++) {
        free_map(&parser.maps[i]);
    }
    source_map_sort(map);
    return is_sound ||
           FAIL(error, status == yajl_status_error ? "it is not JSON"
                                                   : "its mappings are missing or damaged");
}
