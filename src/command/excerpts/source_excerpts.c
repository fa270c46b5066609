#include "excerpts/source_excerpts.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/span.h"

enum {
    CONTEXT_LINES = 2, /* around a sampled line, for where the function's bounds are unknown */
    LONGEST_FUNCTION = 1000, /* of a longer one, only those surroundings are kept */
    LONGEST_LINE = 1000,     /* in bytes; minified code can be one line */
};

typedef struct Range {
    StringId file;
    uint32_t first;
    uint32_t last;
    ModuleId module;
} Range;

typedef ARRAY(Range) Ranges;

/* Reads a text's lines in order. */
typedef struct Reader {
    const char *at;
    const char *end;
    uint32_t line;
} Reader;

static int compare_ranges(const void *left, const void *right, void *context) {
    (void)context;
    const Range *a = left;
    const Range *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->first, b->first);
}

/* Debug information does not say where a function ends, so it is taken to its last sampled line. */
static Range range_around(const Profile *profile, const Location *location) {
    const Function *function = &profile->functions.items[location->function];
    const uint32_t last =
        function->last_line > location->line ? function->last_line : location->line;
    Range range = {.file = location->file,
                   .module = function->module,
                   .last = location->line + CONTEXT_LINES,
                   .first = location->line > CONTEXT_LINES ? location->line - CONTEXT_LINES : 1};
    if (function->file == location->file && function->line && function->line <= location->line &&
        last - function->line < LONGEST_FUNCTION) {
        range.first = function->line;
        range.last = function->last_line ? last : range.last;
    }
    return range;
}

static Reader open_reader(const Bytes *text) {
    const Span lines = text_of(text);
    return (Reader){.at = lines.start, .end = lines.end, .line = 1};
}

/* Returns the length of the line that it steps over. Compilers and Lua take a lone CR as an end. */
static size_t skip_line(Reader *reader) {
    const char *start = reader->at;
    reader->at += strcspn(start, "\r\n");
    while (reader->at < reader->end && !*reader->at) {
        reader->at += 1 + strcspn(reader->at + 1, "\r\n");
    }
    const size_t length = (size_t)(reader->at - start);
    reader->at += strncmp(reader->at, "\r\n", 2) == 0 ? 2 : reader->at < reader->end;
    reader->line++;
    return length;
}

static void copy_range(Profile *profile, Reader *reader, const Range *range) {
    while (reader->line <= range->last && reader->at < reader->end) {
        const SourceLine line = {.file = range->file, .line = reader->line};
        const char *start = reader->at;
        const size_t length = skip_line(reader);
        if (line.line < range->first) {
            continue;
        }
        OWNED_STRING text = memory_checked(strndup(start, MIN(length, LONGEST_LINE)));
        ARRAY_PUSH(&profile->source, line);
        ARRAY_LAST(&profile->source)->text = profile_add_string(profile, text);
    }
}

static bool is_newer_than_module(const Profile *profile, const Source *source, ModuleId module) {
    struct stat status;
    /* A checkout or a copy writes its files in any order, so a moment's difference is no sign. */
    return module &&
           stat(profile_string(profile, profile->modules.items[module].path), &status) == 0 &&
           source->modified > clock_nanoseconds(status.st_mtim) + 2 * SECOND;
}

/* An empty reader if the file has nothing to add. */
static Reader open_source(Naming *naming, const Profile *profile, const Range *range) {
    const char *name = profile_string(profile, range->file);
    const Source *source = sources_named(&naming->capture->files->sources, name);
    if (source && source->is_ambiguous) {
        NAMING_WARN(
            naming,
            "Several files have the relative path of %s, and Seam cannot tell which one some "
            "functions are from, so their source is left out. Load the files by absolute paths.",
            name);
    }
    /* Time in the system's inline functions reads better on the user's line that called them. */
    if (!source || !source->text.items ||
        strncmp(name, "/usr/include/", strlen("/usr/include/")) == 0) {
        return (Reader){0};
    }
    if (source->is_stale) {
        /* What a program gives as a script's text may be only a title. */
        if (source->modified) {
            NAMING_WARN(naming, "%s is not the text that was running, so its source is left out.",
                        name);
        }
        return (Reader){0};
    }
    if (is_newer_than_module(profile, source, range->module)) {
        NAMING_WARN(naming, "%s is newer than the program, so its lines may have moved.", name);
    }
    return open_reader(&source->text);
}

void excerpts_add(Naming *naming, Profile *profile) {
    Ranges ranges = {0};
    ARRAY_EACH(location, &profile->locations) {
        if (location->file && location->line) {
            ARRAY_PUSH(&ranges, range_around(profile, location));
        }
    }
    ARRAY_SORT(&ranges, compare_ranges, NULL);
    Reader reader = {0};
    ARRAY_EACH(range, &ranges) {
        if (range == ranges.items || range->file != range[-1].file) {
            reader = open_source(naming, profile, range);
        }
        copy_range(profile, &reader, range);
    }
    ARRAY_FREE(&ranges);
}
