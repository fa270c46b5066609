#include "formats/xtrace/names.h"

#include "formats/xtrace/command.h"

FunctionId xtrace_add_function(Import *import, Span name, Span file) {
    return import_function(import, (Function){.name = import_string(import, name),
                                              .file = import_string(import, file),
                                              .layer = SEAM_LAYER_SCRIPT});
}

FunctionId xtrace_add_file(Import *import, Span path) {
    /* Recipes put a mark where the shell runs no file. */
    if (span_is_empty(path) || span_equals(path, "-") || span_equals(path, "<")) {
        return xtrace_add_function(import, span_of("(script)"), span_of(""));
    }
    return xtrace_add_function(import, xtrace_path_base(path), path);
}

bool xtrace_name_is_called_by(const XtraceName *name, Span command) {
    if (name->kind == XTRACE_FILE) {
        return xtrace_paths_agree(xtrace_command_sources(command), name->text);
    }
    return span_same(xtrace_command_name(command),
                     name->kind == XTRACE_EVAL ? span_of("eval") : name->text);
}

/* zsh's %N is a file or a function, and functions have dots and slashes too. */
static bool is_function(Span name, Span previous) {
    if (!previous.start || span_is_empty(name) || span_starts_with(name, "/") ||
        span_find(name, "./") || xtrace_paths_agree(xtrace_command_sources(previous), name)) {
        return false;
    }
    return span_same(xtrace_command_name(previous), name) ||
           (!memchr(name.start, '.', span_size(name)) && !memchr(name.start, '/', span_size(name)));
}

static void define(XtraceNames *names, XtraceName *name, const XtraceRecord *record,
                   Span previous) {
    const Span file = span_is_empty(record->file) ? record->either : record->file;
    Span function = record->function;
    if (span_is_empty(function) && is_function(record->either, previous)) {
        /* With no file known, "function:line" is how the shell itself would give the place. */
        function = record->either;
        names->has_functions_without_files |= !span_equals(function, "(eval)");
    } else if (span_equals(function, "main")) {
        name->as_main = xtrace_add_function(names->import, function, file);
        function = span_of("");
    } else if (span_equals(function, "source") || span_same(function, file)) {
        function = span_of("");
    }
    name->first_line = record->line;
    names->has_functions |= !span_is_empty(function) || name->as_main;
    if (span_is_empty(function)) {
        name->kind = XTRACE_FILE;
        name->text = file;
        name->function = xtrace_add_file(names->import, file);
    } else {
        name->kind = span_equals(function, "(eval)") ? XTRACE_EVAL : XTRACE_FUNCTION;
        name->text = function;
        name->function = xtrace_add_function(names->import, function, file);
    }
}

XtraceName *xtrace_names_find(XtraceNames *names, const XtraceRecord *record, Span previous) {
    const XtraceRecord *last = &names->last_record;
    if (!names->last || !span_same(record->either, last->either) ||
        !span_same(record->function, last->function) || !span_same(record->file, last->file)) {
        const StringId key[] = {import_string(names->import, record->file),
                                import_string(names->import, record->function),
                                import_string(names->import, record->either)};
        names->last = interner_put(&names->all, key, sizeof key);
        names->last_record = *record;
    }
    if (!names->last->function) {
        define(names, names->last, record, previous);
    }
    return names->last;
}
