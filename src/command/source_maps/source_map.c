#include "source_maps/source_map.h"

#include "base/memory.h"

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

bool source_map_add_mappings(SourceMap *map, const char *at) {
    int64_t fields[FIELD_COUNT] = {0};
    for (uint32_t line = 0; *at;) {
        if (*at == ';' || *at == ',') {
            line += *at == ';';
            fields[COLUMN] = *at++ == ';' ? 0 : fields[COLUMN];
        } else if (!add_segment(map, &at, line, fields)) {
            return false;
        }
    }
    return true;
}

static void move_strings(Strings *to, Strings *from) {
    ARRAY_EACH(string, from)
        ARRAY_PUSH(to, *string);
    ARRAY_FREE(from);
}

void source_map_add_section(SourceMap *map, SourceMap *section, uint32_t line, uint32_t column) {
    ARRAY_EACH(mapping, &section->mappings) {
        mapping->column += mapping->line == 0 ? column : 0;
        mapping->line += line;
        mapping->source += mapping->source >= 0 ? (int32_t)map->sources.count : 0;
        mapping->name += mapping->name >= 0 ? (int32_t)map->names.count : 0;
        ARRAY_PUSH(&map->mappings, *mapping);
    }
    for (size_t i = 0; i < section->sources.count; i++) {
        const char *content = i < section->contents.count ? section->contents.items[i] : NULL;
        ARRAY_PUSH(&map->contents, content ? memory_checked(strdup(content)) : NULL);
    }
    move_strings(&map->sources, &section->sources);
    move_strings(&map->names, &section->names);
    source_map_free(section);
}

void source_map_sort(SourceMap *map) {
    for (size_t i = 1; i < map->mappings.count; i++) {
        if (compare_mappings(&map->mappings.items[i - 1], &map->mappings.items[i], NULL) > 0) {
            ARRAY_SORT(&map->mappings, compare_mappings, NULL);
            return;
        }
    }
}

void source_map_free(SourceMap *map) {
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
