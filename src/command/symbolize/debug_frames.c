#include "symbolize/debug_frames.h"

#include <dwarf.h>

#include "base/file.h"
#include "base/memory.h"
#include "symbolize/demangle.h"

DebugFrames debug_frames_load(DebugFile *file) {
    DebugFrames debug = {.functions = INTERNER_OF(SourceFrame)};
    debug_index_load(&debug.index, file);
    return debug;
}

void debug_frames_free(DebugFrames *debug) {
    debug_index_free(&debug->index);
    interner_free(&debug->strings);
    interner_free(&debug->functions);
}

const char *debug_frames_keep(DebugFrames *debug, char *text) {
    const char *kept = text ? interner_format(&debug->strings, "%s", text) : NULL;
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

static const char *full_path(DebugFrames *debug, Dwarf_Die *unit, const char *file) {
    const char *directory = string_attribute(unit, DW_AT_comp_dir);
    return file ? debug_frames_keep(
                      debug, path_join(directory && directory[0] == '/' ? directory : "", file))
                : NULL;
}

/* dwarf_decl_file takes file 0 for none, but in DWARF 5 clang gives the main file that number. */
static const char *file_attribute(DebugFrames *debug, Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(find_attribute(*die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0) {
        return NULL;
    }
    return full_path(debug, &unit, dwarf_filesrc(files, index, NULL, NULL));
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
static char *qualified_name(Dwarf_Die *function, const char *name) {
    Dwarf_Die declaration = declaration_of(*function);
    Dies scopes = {0};
    Bytes qualified = {0};
    debug_scopes_of(&declaration, &scopes);
    ARRAY_EACH(scope, &scopes) {
        const char *part = scope_name(scope);
        if (!part) {
            continue;
        }
        bytes_append(&qualified, part, strlen(part));
        bytes_append(&qualified, "::", 2);
    }
    bytes_append(&qualified, name, strlen(name));
    ARRAY_FREE(&scopes);
    return qualified.items;
}

/* gcc gives a lambda's line to its type alone. */
static Dwarf_Die entry_with_place(Dwarf_Die *function) {
    Dwarf_Die declaration = declaration_of(*function);
    Dies scopes = {0};
    if (!line_attribute(function, DW_AT_decl_line)) {
        debug_scopes_of(&declaration, &scopes);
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
        frame->name = debug_frames_keep(debug, qualified_name(function, name));
    }
    Dwarf_Die placed = entry_with_place(function);
    frame->function_file = file_attribute(debug, &placed, DW_AT_decl_file);
    frame->function_line = line_attribute(&placed, DW_AT_decl_line);
    return *frame;
}

static void read_line(DebugFrames *debug, Dwarf_Die *unit, uint64_t address, SourceFrame *frame) {
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0 && line > 0) {
        frame->file = full_path(debug, unit, dwarf_linesrc(row, NULL, NULL));
        frame->line = (uint32_t)line;
    }
}

SourceFrame debug_frames_line(DebugFrames *debug, uint64_t address) {
    SourceFrame frame = {0};
    read_line(debug, debug_index_find(&debug->index, address, NULL), address, &frame);
    return frame;
}

void debug_frames_find(DebugFrames *debug, uint64_t address, SourceFrames *frames) {
    Dies functions = {0};
    frames->count = 0;
    Dwarf_Die *unit = debug_index_find(&debug->index, address, &functions);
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

    read_line(debug, unit, address, ARRAY_LAST(frames));
    /* Go gives an inlined function a line but no file. */
    ARRAY_EACH(frame, frames) {
        if (frame->function_line && !frame->function_file) {
            frame->function_file = frame->file;
        }
    }
}
