#include "symbolize/debug_frames.h"

#include <dwarf.h>

#include "base/memory.h"
#include "symbolize/demangle.h"

#define DAMAGED_LINES "no lines in some of the code: a line table is damaged. Build it again."

DebugFrames debug_frames_load(DebugFile *file) {
    DebugFrames debug = {.functions = INTERNER_OF(SourceFrame),
                         .line_tables = INTERNER_OF(LineTable),
                         .line_sections = line_sections_find(&file->sections),
                         .supplement_line_sections = line_sections_find(&file->supplement)};
    debug_index_load(&debug.index, file);
    return debug;
}

void debug_frames_free(DebugFrames *debug) {
    debug_index_free(&debug->index);
    interner_free(&debug->strings);
    interner_free(&debug->functions);
    INTERNER_EACH(id, &debug->line_tables)
        line_table_free(interner_at(&debug->line_tables, id));
    interner_free(&debug->line_tables);
}

const char *debug_frames_keep(DebugFrames *debug, char *text) {
    const char *kept =
        text ? interner_key(&debug->strings, interner_add_string(&debug->strings, text)) : NULL;
    free(text);
    return kept;
}

enum { MAX_LINKS = 8 };

/* Moves to the entry that this one completes. */
static bool follow_link(Dwarf_Die *die) {
    Dwarf_Attribute link;
    if (!dwarf_attr(die, DW_AT_abstract_origin, &link) &&
        !dwarf_attr(die, DW_AT_specification, &link)) {
        return false;
    }
    /* elfutils 0.188 looks in the wrong file for DWARF 5's form of GNU's reference. */
    link.form = link.form == DW_FORM_ref_sup4 ? DW_FORM_GNU_ref_alt : link.form;
    return dwarf_formref_die(&link, die) != NULL;
}

/* The entry's own, or else that of its declaration or its skeleton. */
static Dwarf_Attribute *find_attribute(Dwarf_Die die, unsigned name, Dwarf_Attribute *attribute) {
    for (int i = 0; i < MAX_LINKS && !dwarf_hasattr(&die, name) && follow_link(&die); i++) {
    }
    return dwarf_attr_integrate(&die, name, attribute);
}

static const char *string_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(find_attribute(*die, name, &attribute));
}

static uint32_t line_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    return dwarf_formudata(find_attribute(*die, name, &attribute), &line) == 0 ? (uint32_t)line : 0;
}

/* A split unit has its skeleton's. */
static LineTable *find_line_table(DebugFrames *debug, Dwarf_Die *unit) {
    const uint32_t known = interner_count(&debug->line_tables);
    LineTable *table = interner_put(&debug->line_tables, &unit->addr, sizeof unit->addr);
    DebugFile *file = debug->index.file;
    Dwarf_Attribute list;
    Dwarf_Word offset = 0;
    if (interner_count(&debug->line_tables) == known ||
        !dwarf_attr_integrate(unit, DW_AT_stmt_list, &list)) {
        return table;
    }
    const Dwarf *owner = dwarf_cu_getdwarf(list.cu);
    const LineSections *sections = owner == file->dwarf ? &debug->line_sections
                                   : owner == file->supplement_dwarf
                                       ? &debug->supplement_line_sections
                                       : NULL;
    if (sections &&
        (dwarf_formudata(&list, &offset) != 0 ||
         !line_table_open(table, sections, offset, string_attribute(unit, DW_AT_comp_dir)))) {
        file->problem = DAMAGED_LINES;
    }
    return table;
}

static const char *file_attribute(DebugFrames *debug, Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    if (dwarf_formudata(find_attribute(*die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL)) {
        return NULL;
    }
    return line_table_path(find_line_table(debug, &unit), index);
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
    for (int i = 0; i < MAX_LINKS && follow_link(&die); i++) {
    }
    return die;
}

static const char *scope_name(Dwarf_Die *scope) {
    const char *name = dwarf_diename(scope);
    if (name || dwarf_tag(scope) == DW_TAG_lexical_block) {
        return name;
    }
    return dwarf_tag(scope) == DW_TAG_namespace ? "(anonymous namespace)" : "{lambda}";
}

/* gcc gives no linkage name to a C++ function that is private to its file. */
static char *qualified_name(DebugFrames *debug, Dwarf_Die *function, const char *name) {
    Dwarf_Die declaration = declaration_of(*function);
    Dies scopes = {0};
    Bytes qualified = {0};
    debug_index_scopes(&debug->index, &declaration, &scopes);
    ARRAY_EACH(scope, &scopes) {
        const char *part = scope_name(scope);
        if (part) {
            bytes_append_text(&qualified, part);
            bytes_append_text(&qualified, "::");
        }
    }
    bytes_append_text(&qualified, name);
    ARRAY_FREE(&scopes);
    return qualified.items;
}

/* gcc gives a lambda's line to its type alone. */
static Dwarf_Die entry_with_place(DebugFrames *debug, Dwarf_Die *function) {
    Dwarf_Die declaration = declaration_of(*function);
    Dies scopes = {0};
    if (!line_attribute(function, DW_AT_decl_line)) {
        debug_index_scopes(&debug->index, &declaration, &scopes);
    }
    const Dwarf_Die placed =
        scopes.count > 0 && !dwarf_diename(ARRAY_LAST(&scopes)) ? *ARRAY_LAST(&scopes) : *function;
    ARRAY_FREE(&scopes);
    return placed;
}

static SourceFrame describe_function(DebugFrames *debug, Dwarf_Die *function) {
    SourceFrame *frame = interner_put(&debug->functions, &function->addr, sizeof function->addr);
    if (frame->name) {
        return *frame;
    }
    const char *linkage = string_attribute(function, DW_AT_linkage_name);
    const char *name = string_attribute(function, DW_AT_name);
    if (linkage && (symbol_is_mangled(linkage) || !name)) {
        frame->name = debug_frames_keep(debug, symbol_name(linkage));
    } else if (name) {
        frame->name = debug_frames_keep(debug, qualified_name(debug, function, name));
    }
    Dwarf_Die placed = entry_with_place(debug, function);
    frame->function_file = file_attribute(debug, &placed, DW_AT_decl_file);
    frame->function_line = line_attribute(&placed, DW_AT_decl_line);
    return *frame;
}

static void read_line(DebugFrames *debug, Dwarf_Die *unit, uint64_t address, SourceFrame *frame) {
    LineTable *table = find_line_table(debug, unit);
    const LineRow row = line_program_find(&table->program, address);
    if (row.line > 0 && row.line <= INT32_MAX) {
        frame->file = line_table_path(table, row.file);
        frame->line = row.line;
    }
}

SourceFrame debug_frames_line(DebugFrames *debug, uint64_t address) {
    SourceFrame frame = {0};
    Dwarf_Die unit;
    if (debug_index_unit(&debug->index, address, &unit)) {
        read_line(debug, &unit, address, &frame);
    }
    return frame;
}

void debug_frames_find(DebugFrames *debug, uint64_t address, SourceFrames *frames) {
    Dies functions = {0};
    Dwarf_Die unit;
    frames->count = 0;
    if (!debug_index_unit(&debug->index, address, &unit)) {
        ARRAY_PUSH(frames, (SourceFrame){0});
        return;
    }
    debug_index_functions(&debug->index, &unit, address, &functions);
    ARRAY_EACH(function, &functions) {
        const SourceFrame frame = describe_function(debug, function);
        if (frames->count > 0 && !frame.name) {
            break;
        }
        if (frames->count > 0) {
            SourceFrame *caller = ARRAY_LAST(frames);
            const uint32_t call_line = line_attribute(function, DW_AT_call_line);
            /* gcc splits a function, and may then inline the piece back. That is no call. */
            if (frame.name == caller->name && call_line == frame.function_line) {
                continue;
            }
            caller->file = file_attribute(debug, function, DW_AT_call_file);
            caller->line = call_line;
        }
        ARRAY_PUSH(frames, frame);
    }
    ARRAY_FREE(&functions);
    if (frames->count == 0) {
        ARRAY_PUSH(frames, (SourceFrame){0});
    }

    read_line(debug, &unit, address, ARRAY_LAST(frames));
    /* Go gives an inlined function a line but no file. */
    ARRAY_EACH(frame, frames) {
        if (frame->function_line && !frame->function_file) {
            frame->function_file = frame->file;
        }
    }
}
