#include "formats/firefox/frames.h"

#include "base/memory.h"

/* The processed format's functions, by columns. Later versions have moved the file and library. */
typedef struct Functions {
    const Json *names;
    const Json *are_scripts;
    const Json *lines;
    const Json *columns;
    const Json *files;
    const Json *sources;
    const Json *source_files;
    const Json *resources;
    const Json *resource_libraries;
    ARRAY(FunctionId) ids; /* by index, once a frame has needed it */
} Functions;

typedef struct FrameColumns {
    FirefoxColumn location; /* Gecko's, in place of the next three */
    FirefoxColumn function;
    FirefoxColumn address;
    FirefoxColumn library;
    FirefoxColumn line;
    FirefoxColumn category;
    FirefoxColumn subcategory;
    FirefoxColumn inline_depth;
} FrameColumns;

/* Seam's own export names its categories after the layers. */
static uint32_t layer_named(Span name) {
    static const struct {
        const char *name;
        SeamLayer layer;
    } names[] = {{"Kernel", SEAM_LAYER_KERNEL}, {"GC / CC", SEAM_LAYER_GC},
                 {"GC", SEAM_LAYER_GC},         {"JIT", SEAM_LAYER_JIT},
                 {"Idle", SEAM_LAYER_WAIT},     {"Blocked", SEAM_LAYER_WAIT}};
    uint32_t layer = LAYER_COUNT;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        layer = span_equals(name, names[i].name) ? names[i].layer : layer;
    }
    import_layer_named(name, &layer);
    return layer;
}

void firefox_read_categories(FirefoxFrames *frames, const Json *categories) {
    frames->categories.count = 0;
    JSON_EACH(category, categories) {
        ARRAY_PUSH(&frames->categories,
                   (FirefoxCategory){layer_named(json_text_of(frames->tape, category, "name")),
                                     json_member(frames->tape, category, "subcategories")});
    }
}

void firefox_read_libraries(FirefoxFrames *frames, const Json *libraries) {
    const JsonTape *tape = frames->tape;
    Import *import = frames->import;
    frames->libraries.count = 0;
    JSON_EACH(library, libraries) {
        const Span path = json_text_of(tape, library, "path");
        const Module module = {
            .path = import_string(import,
                                  span_is_empty(path) ? json_text_of(tape, library, "name") : path),
            .build_id = import_string(import, json_text_of(tape, library, "codeId")),
            .is_relative = true};
        ARRAY_PUSH(&frames->libraries,
                   (FirefoxLibrary){json_integer_or(tape, library, "start", 0),
                                    json_integer_or(tape, library, "end", 0),
                                    json_integer_or(tape, library, "offset", 0),
                                    module.path ? builder_module(&import->builder, &module) : 0});
    }
}

static StringId string_at(FirefoxFrames *frames, int64_t index) {
    const Json *string = json_item(frames->strings, index);
    if (!string) {
        return 0;
    }
    StringId *id = ARRAY_AT(&frames->string_ids, index);
    return *id = *id ? *id : import_string(frames->import, json_span(frames->tape, string));
}

static int64_t integer_at(const FirefoxFrames *frames, const Json *column, int64_t index) {
    int64_t number = 0;
    return json_decimal(frames->tape, json_item(column, index), 0, &number) ? number : -1;
}

static Functions find_functions(const JsonTape *tape, const Json *owner, const Json *shared) {
    const Json *table = json_member(tape, owner, "funcTable");
    return (Functions){
        .names = json_member(tape, table, "name"),
        .are_scripts = json_member(tape, table, "isJS"),
        .lines = json_member(tape, table, "lineNumber"),
        .columns = json_member(tape, table, "columnNumber"),
        .files = json_member(tape, table, "fileName"),
        .sources = json_member(tape, table, "source"),
        .source_files = json_member(tape, json_member(tape, shared, "sources"), "filename"),
        .resources = json_member(tape, table, "resource"),
        .resource_libraries = json_member(tape, json_member(tape, owner, "resourceTable"), "lib")};
}

static Function processed_function(FirefoxFrames *frames, const Functions *functions, int64_t index,
                                   const FirefoxTable *table, const FrameColumns *columns) {
    const int64_t source = integer_at(frames, functions->sources, index);
    const int64_t file = source >= 0 ? integer_at(frames, functions->source_files, source)
                                     : integer_at(frames, functions->files, index);
    const int64_t resource = integer_at(frames, functions->resources, index);
    const uint64_t library = columns->library.values
                                 ? firefox_integer(table, columns->library)
                                 : integer_at(frames, functions->resource_libraries, resource);
    const int64_t address = firefox_integer(table, columns->address);
    const StringId name = string_at(frames, integer_at(frames, functions->names, index));
    const bool is_bare = strncmp(profile_string(frames->import->profile, name), "0x", 2) == 0;
    const bool is_script = json_is(json_item(functions->are_scripts, index), JSON_TRUE);
    return (Function){
        .address = is_bare && address > 0 ? address : 0,
        .name = name,
        .file = string_at(frames, file),
        .line = import_line(integer_at(frames, functions->lines, index)),
        .variant = import_line(integer_at(frames, functions->columns, index)),
        .module = library < frames->libraries.count ? frames->libraries.items[library].module : 0,
        .layer = is_script ? SEAM_LAYER_SCRIPT : SEAM_LAYER_NATIVE};
}

/* A function has the layer of its first frame's category, if that names one. */
static bool add_frame(FirefoxFrames *frames, Functions *functions, const FirefoxTable *table,
                      const FrameColumns *columns) {
    const bool is_gecko = !functions->names;
    const int64_t index = firefox_integer(table, is_gecko ? columns->location : columns->function);
    const Json *name = json_item(is_gecko ? frames->strings : functions->names, index);
    const uint64_t number = firefox_integer(table, columns->category);
    const bool has_category = number < frames->categories.count;
    const FirefoxCategory category =
        has_category ? frames->categories.items[number] : (FirefoxCategory){LAYER_COUNT, NULL};
    if (!name) {
        return false;
    }
    FunctionId *id = ARRAY_AT(&functions->ids, index);
    if (!*id) {
        Function function = is_gecko ? gecko_function(frames, json_span(frames->tape, name))
                                     : processed_function(frames, functions, index, table, columns);
        function.layer = category.layer < LAYER_COUNT ? category.layer : function.layer;
        *id = import_function(frames->import, function);
    }
    Location location =
        import_location(frames->import, *id, import_line(firefox_integer(table, columns->line)));
    const Json *subcategory =
        json_item(category.subcategories, firefox_integer(table, columns->subcategory));
    location.line = location.file ? location.line : 0;
    location.layer = category.layer < LAYER_COUNT ? category.layer : location.layer;
    import_layer_named(json_span(frames->tape, subcategory), &location.layer);
    location.is_inlined = firefox_integer(table, columns->inline_depth) > 0;
    ARRAY_PUSH(&frames->rows, (FirefoxFrame){location, has_category});
    return true;
}

static void choose_strings(FirefoxFrames *frames, const Json *owner, const Json *shared) {
    const Json *strings = json_member(frames->tape, shared, "stringArray");
    strings = strings ? strings : json_member(frames->tape, owner, "stringArray");
    strings = strings ? strings : json_member(frames->tape, owner, "stringTable");
    if (strings != frames->strings) {
        frames->strings = strings;
        frames->string_ids.count = 0;
    }
}

bool firefox_read_frames(FirefoxFrames *frames, const Json *owner, const Json *shared,
                         Error *error) {
    const JsonTape *tape = frames->tape;
    FirefoxTable table = firefox_table(tape, json_member(tape, owner, "frameTable"), "func");
    const FrameColumns columns = {
        firefox_column(&table, "location"),    firefox_column(&table, "func"),
        firefox_column(&table, "address"),     firefox_column(&table, "lib"),
        firefox_column(&table, "line"),        firefox_column(&table, "category"),
        firefox_column(&table, "subcategory"), firefox_column(&table, "inlineDepth")};
    Functions functions = find_functions(tape, owner, shared);
    choose_strings(frames, owner, shared);
    frames->rows.count = 0;
    while (table.row && add_frame(frames, &functions, &table, &columns)) {
        firefox_table_next(&table);
    }
    ARRAY_FREE(&functions.ids);
    return !table.row || JSON_FAIL(tape, table.row, error, "a frame has no function");
}

void firefox_frames_free(FirefoxFrames *frames) {
    ARRAY_FREE(&frames->categories);
    ARRAY_FREE(&frames->libraries);
    ARRAY_FREE(&frames->rows);
    ARRAY_FREE(&frames->string_ids);
}
