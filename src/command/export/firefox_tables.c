#include "export/firefox_tables.h"

#include "base/file.h"
#include "base/memory.h"

/* The lines that a profile lacks are written blank, so a late line would take much room. */
enum { LONGEST_GAP = 100000 };

typedef struct FirefoxFrame {
    FunctionId function;
    uint32_t line;
    uint32_t layer;
    uint32_t inline_depth;
} FirefoxFrame;

static int64_t add_id(Interner *ids, uint32_t id) {
    return (int64_t)interner_add(ids, &id, sizeof id) - 1;
}

static uint32_t id_at(const Interner *ids, uint32_t row) {
    return *(const uint32_t *)interner_key(ids, row);
}

static int64_t or_null(int64_t value) {
    return value ? value : CELL_NULL;
}

/* Gives the row plus one. */
static uint32_t add_frame(FirefoxTables *tables, uint32_t shown, uint32_t layer) {
    const Profile *profile = tables->selection->profile;
    const Location *location = &profile->locations.items[frames_at(tables->shown, shown)->id];
    const uint32_t parent = tables->rows[frames_at(tables->shown, shown)->parent];
    const bool is_own = location->file == profile->functions.items[location->function].file;
    FirefoxFrame frame = {location->function, is_own ? location->line : 0,
                          layer < LAYER_COUNT ? layer : location->layer, 0};
    if (parent && location->is_inlined) {
        const Frame *caller = interner_key(&tables->stacks, parent);
        frame.inline_depth =
            ((const FirefoxFrame *)interner_key(&tables->frames, caller->id))->inline_depth + 1;
    }
    const Frame stack = {parent, interner_add(&tables->frames, &frame, sizeof frame)};
    return interner_add(&tables->stacks, &stack, sizeof stack);
}

void firefox_tables_init(FirefoxTables *tables, const Selection *selection, const Frames *shown) {
    *tables = (FirefoxTables){.selection = selection,
                              .shown = shown,
                              .rows = memory_allocate(frames_count(shown) + 1, sizeof(uint32_t))};
    INTERNER_EACH(frame, &shown->rows)
        tables->rows[frame] = add_frame(tables, frame, LAYER_COUNT);
}

int64_t firefox_add_string(FirefoxTables *tables, const char *text) {
    return (int64_t)interner_add_string(&tables->strings, text) - 1;
}

int64_t firefox_add_stack(FirefoxTables *tables, StackId stack) {
    const uint32_t layer = profile_leaf(tables->selection->profile, stack)->layer;
    return (int64_t)add_frame(tables, tables->shown->of_stack[stack], layer) - 1;
}

static void write_stacks(const FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn columns[] = {{.name = "frame"}, {.name = "prefix"}, {0}};
    JsonCells cells = {0};
    INTERNER_EACH(id, &tables->stacks) {
        const Frame *stack = interner_key(&tables->stacks, id);
        CELLS_ADD_ROW(&cells, stack->id - 1,
                      stack->parent ? (int64_t)stack->parent - 1 : CELL_NULL);
    }
    columns_write_table(json, "stackTable", columns, &cells);
}

static void write_frames(FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn columns[] = {
        {.name = "func"},
        {.name = "line"},
        {.name = "category"},
        {.name = "subcategory"},
        {.name = "inlineDepth"},
        {"address", .constant = "-1"},
        {"nativeSymbol", .constant = "null"},
        {"innerWindowID", .constant = "null"},
        {"column", .constant = "null"},
        {"originalLocation", .constant = "null"},
        {0},
    };
    JsonCells cells = {0};
    INTERNER_EACH(id, &tables->frames) {
        const FirefoxFrame *frame = interner_key(&tables->frames, id);
        const int64_t function = add_id(&tables->functions, frame->function);
        CELLS_ADD_ROW(&cells, function, or_null(frame->line),
                      tables->selection->profile->functions.items[frame->function].layer,
                      frame->layer + 1, frame->inline_depth);
    }
    columns_write_table(json, "frameTable", columns, &cells);
}

static void write_functions(FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn columns[] = {
        {.name = "name"},
        {"isJS", .kind = CELL_BOOLEAN},
        {"relevantForJS", .kind = CELL_BOOLEAN},
        {.name = "resource"},
        {.name = "source"},
        {.name = "lineNumber"},
        {"columnNumber", .constant = "null"},
        {"originalLocation", .constant = "null"},
        {0},
    };
    JsonCells cells = {0};
    INTERNER_EACH(row, &tables->functions) {
        const FunctionId id = id_at(&tables->functions, row);
        const Function *function = &tables->selection->profile->functions.items[id];
        const int64_t name =
            firefox_add_string(tables, selection_label(tables->selection, id)->unique);
        const int64_t module = function->module ? add_id(&tables->modules, function->module) : -1;
        const int64_t file = function->file ? add_id(&tables->files, function->file) : CELL_NULL;
        /* Its "JavaScript" filter then shows the scripts of any language, and their builtins. */
        CELLS_ADD_ROW(&cells, name, function->layer <= SEAM_LAYER_JIT,
                      function->layer == SEAM_LAYER_RUNTIME || function->layer == SEAM_LAYER_GC,
                      module, file, or_null(function->line));
    }
    columns_write_table(json, "funcTable", columns, &cells);
}

static const Module *module_at(const FirefoxTables *tables, uint32_t row) {
    return &tables->selection->profile->modules.items[id_at(&tables->modules, row)];
}

static const char *module_name(const FirefoxTables *tables, uint32_t row) {
    const char *name =
        path_base(profile_string(tables->selection->profile, module_at(tables, row)->path));
    return name[0] ? name : "?";
}

static void write_resources(FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn columns[] = {{.name = "lib"},
                                         {.name = "name"},
                                         {"host", .constant = "null"},
                                         {"type", .constant = "1"},
                                         {0}};
    JsonCells cells = {0};
    INTERNER_EACH(row, &tables->modules)
        CELLS_ADD_ROW(&cells, row - 1, firefox_add_string(tables, module_name(tables, row)));
    columns_write_table(json, "resourceTable", columns, &cells);
}

static void write_libraries(const FirefoxTables *tables, yajl_gen json) {
    static const char *const keys[] = {"name", "debugName",  "path",  "debugPath",
                                       "arch", "breakpadId", "codeId"};
    const Profile *profile = tables->selection->profile;
    json_open_array(json, "libs");
    INTERNER_EACH(row, &tables->modules) {
        const char *name = module_name(tables, row);
        const char *path = profile_string(profile, module_at(tables, row)->path);
        const char *values[COUNT_OF(keys)] = {
            name,
            name,
            path,
            path,
            "",
            "",
            profile_string(profile, module_at(tables, row)->build_id)};
        yajl_gen_map_open(json);
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            json_text(json, keys[i]);
            json_text(json, values[i]);
        }
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

static void write_source(const Profile *profile, StringId file, yajl_gen json) {
    const SourceLine before = {.file = file};
    Bytes text = {0};
    uint32_t last = 1;
    for (size_t i = ARRAY_COUNT_UP_TO(&profile->source, &before, source_line_compare);
         i < profile->source.count; i++) {
        const SourceLine *line = &profile->source.items[i];
        if (line->file != file || line->line - last > LONGEST_GAP) {
            break;
        }
        for (; last < line->line; last++) {
            bytes_append(&text, "\n", 1);
        }
        bytes_append_text(&text, profile_string(profile, line->text));
    }
    if (text.count > 0) {
        json_text(json, text.items);
    } else {
        yajl_gen_null(json);
    }
    ARRAY_FREE(&text);
}

static void write_sources(FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn columns[] = {
        {.name = "filename"},
        {"id", .constant = "null"},
        {"startLine", .constant = "1"},
        {"startColumn", .constant = "1"},
        {"sourceMapURL", .constant = "null"},
        {0},
    };
    const Profile *profile = tables->selection->profile;
    JsonCells cells = {0};
    json_open_map(json, "sources");
    json_open_array(json, "content");
    INTERNER_EACH(row, &tables->files) {
        const StringId file = id_at(&tables->files, row);
        CELLS_ADD_ROW(&cells, firefox_add_string(tables, profile_string(profile, file)));
        write_source(profile, file, json);
    }
    yajl_gen_array_close(json);
    columns_write(json, columns, &cells);
    yajl_gen_map_close(json);
}

void firefox_tables_write(FirefoxTables *tables, yajl_gen json) {
    static const JsonColumn symbols[] = {
        {.name = "libIndex"}, {.name = "address"}, {.name = "name"}, {.name = "functionSize"}, {0}};
    static const JsonColumn places[] = {
        {.name = "source"}, {.name = "line"}, {.name = "column"}, {0}};
    json_open_map(json, "shared");
    write_stacks(tables, json);
    write_frames(tables, json);
    write_functions(tables, json);
    write_resources(tables, json);
    write_sources(tables, json);
    columns_write_table(json, "nativeSymbols", symbols, &(JsonCells){0});
    columns_write_table(json, "sourceLocationTable", places, &(JsonCells){0});
    json_open_array(json, "stringArray");
    INTERNER_EACH(id, &tables->strings)
        json_text(json, interner_key(&tables->strings, id));
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
    write_libraries(tables, json);

    Interner *interners[] = {&tables->strings,   &tables->stacks, &tables->frames,
                             &tables->functions, &tables->files,  &tables->modules};
    for (size_t i = 0; i < COUNT_OF(interners); i++) {
        interner_free(interners[i]);
    }
    free(tables->rows);
}
