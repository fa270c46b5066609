/* Tells from a line of a shell's xtrace log which file or function is running. */
#pragma once

#include "formats/import/import.h"
#include "formats/xtrace/layout.h"

typedef enum XtraceKind { XTRACE_FILE, XTRACE_FUNCTION, XTRACE_EVAL } XtraceKind;

typedef struct XtraceName {
    FunctionId function;
    FunctionId as_main; /* bash says "main" both for the top level and for a function so named */
    XtraceKind kind;
    Span text;
    uint32_t first_line; /* of its first record */
    uint32_t last_frame; /* for the stack to keep */
} XtraceName;

typedef struct XtraceNames {
    Import *import;
    Interner all; /* of XtraceName */
    /* Most records have the name of the one before. */
    XtraceName *last;
    XtraceRecord last_record;
    bool has_functions;
    bool has_functions_without_files;
} XtraceNames;

/* `previous` is the command before the record's. It is zeroed at the log's start. */
XtraceName *xtrace_names_find(XtraceNames *names, const XtraceRecord *record, Span previous);

bool xtrace_name_is_called_by(const XtraceName *name, Span command);

FunctionId xtrace_add_function(Import *import, Span name, Span file);

/* The top level of a file, or "(script)" if there is none. */
FunctionId xtrace_add_file(Import *import, Span path);
