#include "naming/script_texts.h"

#include <iconv.h>

#include "base/memory.h"
#include "source_maps/map_urls.h"

typedef struct Original {
    Source *source; /* NULL if its text cannot be had */
    bool is_known;
} Original;

struct ScriptText {
    const char *path;
    Bytes text; /* in UTF-8 */
    Source *source;
    /* The rest is filled in when a position is first asked for. */
    ARRAY(uint32_t) line_starts; /* in UTF-16 units */
    SourceMap map;
    char *map_base;
    Original *originals; /* by the map's sources */
};

static Bytes to_utf8(const Bytes *blob) {
    Span span = span_of_bytes(blob);
    const char *encoding = span_take(&span, WIRE_TEXT_IN_LATIN1)  ? "ISO-8859-1"
                           : span_take(&span, WIRE_TEXT_IN_UTF16) ? "UTF-16LE"
                                                                  : NULL;
    Bytes text = {0};
    if (!encoding) {
        bytes_append(&text, blob->items, blob->count);
        return text;
    }
    size_t left = span_size(span);
    size_t room = 2 * left;
    ARRAY_RESERVE(&text, room + 1);
    char *to = text.items;
    iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
    if (converter != (iconv_t)-1) {
        iconv(converter, (char **)&span.start, &left, &to, &room);
        iconv_close(converter);
    }
    *to = '\0';
    text.count = (size_t)(to - text.items);
    return text;
}

ScriptText *script_texts_find(ScriptTexts *texts, const RawFunction *function) {
    const Bytes *blob = definitions_blob(&texts->capture->definitions, function->wire.source);
    Source *file = function->wire.source ? NULL : function->source;
    if (!blob && !(file && file->text.items)) {
        return NULL;
    }
    OWNED_STRING key =
        memory_format("%u %p %s", function->wire.source, (void *)file, function->file);
    texts->all.value_size = sizeof(ScriptText);
    ScriptText *text = interner_put(&texts->all, key, strlen(key));
    if (!text->path) {
        *text = (ScriptText){.path = function->file, .source = file};
        if (blob) {
            text->text = to_utf8(blob);
        } else {
            const Span span = text_of(&file->text);
            bytes_append(&text->text, span.start, span_size(span));
        }
    }
    return text;
}

/* A loader may only have blanked out types, and added comments at the end. */
static bool has_same_lines(Span file, const char *ran) {
    for (; file.start < file.end; file.start++) {
        ran += strspn(ran, " \t;");
        if (*file.start == *ran) {
            ran += *ran != '\0';
        } else if (*file.start == '\n') {
            return false;
        }
    }
    ran += strspn(ran, " \t\r\n;");
    return !*ran || strncmp(ran, "//#", strlen("//#")) == 0;
}

static Source *find_file(Sources *sources, const char *path) {
    return sources_has_file(sources, path) ? sources_file(sources, sources->directory, path) : NULL;
}

Source *script_text_source(ScriptTexts *texts, ScriptText *text) {
    Sources *sources = &texts->capture->files->sources;
    if (!text->source) {
        Source *file = text->path[0] == '/' ? find_file(sources, text->path) : NULL;
        const bool is_other =
            file && file->text.items && !has_same_lines(text_of(&file->text), text->text.items);
        OWNED_STRING name = memory_format("%s%s", text->path, is_other ? " (as it ran)" : "");
        text->source =
            file && file->text.items && !is_other ? file : sources_text(sources, name, &text->text);
    }
    return text->source;
}

/* ---- Positions ---- */

static void prepare_positions(ScriptTexts *texts, ScriptText *text) {
    uint32_t units = 0;
    ARRAY_PUSH(&text->line_starts, 0);
    ARRAY_EACH(letter, &text->text) {
        const uint8_t byte = (uint8_t)*letter;
        units += (byte >> 6 != 2) + (byte >= 0xf0); /* a letter of four bytes has two units */
        if (byte == '\n') {
            ARRAY_PUSH(&text->line_starts, units);
        }
    }
    Error error;
    if (map_urls_load(texts->capture->files->sources.root, text->path,
                      text->source ? text->source->modified : 0, text->text.items, &text->map,
                      &text->map_base, &error) == MAP_UNREADABLE) {
        file_warnings_add(
            texts->warnings, text->path,
            "a source map that cannot be used: %s. Lines are those of the code that ran.",
            error.message);
        source_map_free(&text->map);
    }
    text->originals = memory_allocate(text->map.sources.count, sizeof *text->originals);
}

/* The map's copy of a file is what was compiled, even if the file has changed since. */
static Source *find_original(ScriptTexts *texts, ScriptText *text, size_t index) {
    Sources *sources = &texts->capture->files->sources;
    Original *original = &text->originals[index];
    if (!original->is_known) {
        char *content = index < text->map.contents.count ? text->map.contents.items[index] : NULL;
        const Bytes copy = {.items = content, .count = content ? strlen(content) : 0};
        OWNED_STRING path = map_urls_source(&text->map, text->map_base, index);
        Source *file = find_file(sources, path);
        const bool is_current =
            file && file->text.items &&
            (!content || strcmp(text_of(&file->text).start, text_of(&copy).start) == 0);
        OWNED_STRING name = memory_format("%s%s", path, file ? " (as it was compiled)" : "");
        *original = (Original){is_current ? file
                               : content  ? sources_text(sources, name, &copy)
                                          : NULL,
                               true};
    }
    return original->source;
}

static int compare_starts(const void *left, const void *right, void *context) {
    (void)context;
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static Mapping generated_at(const ScriptText *text, uint32_t position) {
    position &= ~SEAM_TEXT_POSITION(0);
    const uint32_t line = ARRAY_COUNT_UP_TO(&text->line_starts, &position, compare_starts) - 1;
    return (Mapping){.line = line, .column = position - text->line_starts.items[line]};
}

SourcePlace script_text_place(ScriptTexts *texts, ScriptText *text, uint32_t position) {
    static const Mapping whole = {0};
    if (!text->originals) {
        prepare_positions(texts, text);
    }
    const Mapping at = generated_at(text, position);
    const Mapping *mapping = source_map_find(&text->map, at.line, at.column);
    /* A top level, or a wrapper around it, may start on a line that is the compiler's own. */
    if (!mapping && at.line == 0 && text->map.sources.count == 1) {
        mapping = &whole;
    }
    Source *original = mapping && mapping->source >= 0
                           ? find_original(texts, text, (size_t)mapping->source)
                           : NULL;
    return original ? (SourcePlace){original, mapping->original_line + 1, true}
                    : (SourcePlace){script_text_source(texts, text), at.line + 1, false};
}

const char *script_text_name(const ScriptText *text, uint32_t position, const char *name) {
    const Mapping at = generated_at(text, position);
    const uint32_t column = at.column - (uint32_t)strlen(name);
    const Mapping *mapping = name[0] ? source_map_find(&text->map, at.line, column) : NULL;
    return mapping && mapping->column == column && mapping->name >= 0
               ? text->map.names.items[mapping->name]
               : NULL;
}

void script_texts_free(ScriptTexts *texts) {
    INTERNER_EACH(id, &texts->all) {
        ScriptText *text = interner_at(&texts->all, id);
        ARRAY_FREE(&text->text);
        ARRAY_FREE(&text->line_starts);
        source_map_free(&text->map);
        free(text->map_base);
        free(text->originals);
    }
    interner_free(&texts->all);
}
