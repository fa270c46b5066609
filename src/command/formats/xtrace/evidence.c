#include "formats/xtrace/evidence.h"

#include <ctype.h>

#include "base/interner.h"
#include "formats/xtrace/command.h"

/* A log starts near the top of the stack, and no shell gets so low a process id but the first. */
enum { DEEPEST_START = 8 };

static const char *const builtins[] = {
    ".",    ":",      "[",       "[[",     "((",       "alias",    "autoload", "case",
    "cd",   "echo",   "eval",    "exit",   "export",   "for",      "local",    "printf",
    "read", "return", "set",     "setopt", "shift",    "sleep",    "source",   "test",
    "true", "unset",  "typeset", "umask",  "unsetopt", "zmodload", NULL};

static Span place_of(const XtraceRecord *record) {
    return span_size(record->file) ? record->file : record->either;
}

bool xtrace_has_true_files(const XtraceRecords *records, bool may_be_empty) {
    size_t plain = 0;
    ARRAY_EACH(record, records) {
        const Span name = place_of(record);
        plain += span_size(name)
                     ? !memchr(name.start, ' ', span_size(name)) || strchr("/~", name.start[0])
                     : may_be_empty;
    }
    return 2 * plain > records->count;
}

static bool is_likely_function(Span name) {
    return (islower((unsigned char)name.start[0]) || name.start[0] == '_') &&
           span_is_empty(xtrace_command_assigns(name)) && !xtrace_text_is_among(name, builtins);
}

/*
 * A function's name was a command before it was a function. If the trace starts inside a function,
 * it is enough that the builtins come after the names, and not in their place.
 */
bool xtrace_has_true_functions(const XtraceRecords *records, bool may_be_empty) {
    static const char *const top_level[] = {"main", "MAIN", "source", "top", "(eval)", NULL};
    Interner commands = {0};
    Interner functions = {0};
    size_t explained = 0;
    size_t bare = 0;
    bool are_likely = true;
    ARRAY_EACH(record, records) {
        const Span name = record->function;
        const uint32_t known = interner_count(&functions);
        if (span_size(name) && interner_add(&functions, name.start, span_size(name)) > known) {
            are_likely = are_likely && is_likely_function(name);
            explained += interner_find(&commands, name.start, span_size(name)) ||
                         xtrace_text_is_among(name, top_level) || span_same(name, place_of(record));
        }
        const Span command = xtrace_command_name(record->command);
        interner_add(&commands, command.start, span_size(command));
        bare += span_is_empty(record->command);
    }
    const size_t count = interner_count(&functions);
    interner_free(&commands);
    interner_free(&functions);
    if (bare > 0 || count == 0) {
        return bare == 0 && may_be_empty;
    }
    return 3 * explained >= 2 * count || (are_likely && xtrace_has_builtins(records));
}

bool xtrace_number_is_line(const XtraceRecords *records) {
    enum { LATEST_START = 1000 };
    size_t changes = 0;
    for (size_t i = 1; i < records->count; i++) {
        changes += records->items[i].pid != records->items[i - 1].pid;
    }
    return records->items[0].pid < LATEST_START && 3 * changes > records->count;
}

bool xtrace_number_is_depth(const XtraceRecords *records) {
    size_t moves = 0;
    size_t changes = 0;
    for (size_t i = 1; i < records->count; i++) {
        const XtraceRecord *record = &records->items[i];
        if (!span_same(place_of(record), place_of(record - 1)) ||
            !span_same(record->function, record[-1].function)) {
            moves++;
            changes += record->pid != record[-1].pid;
        }
    }
    return records->items[0].pid <= DEEPEST_START && 4 * changes > 3 * moves;
}

bool xtrace_number_is_pid(const XtraceRecords *records) {
    return records->items[0].pid > DEEPEST_START;
}

bool xtrace_is_from_zsh(const XtraceRecords *records) {
    size_t assignments = 0;
    size_t spaced = 0;
    ARRAY_EACH(record, records) {
        if (!span_is_empty(xtrace_command_assigns(record->command))) {
            assignments++;
            spaced += span_ends_with(record->command, " ");
        }
    }
    return 4 * spaced > assignments;
}

bool xtrace_has_words(const XtraceRecords *records) {
    size_t words = 0;
    ARRAY_EACH(record, records) {
        const unsigned char first = span_size(record->command) ? record->command.start[0] : '0';
        words += !isdigit(first) && !strchr("+-*; \t", first);
    }
    return 2 * words > records->count;
}

bool xtrace_has_builtins(const XtraceRecords *records) {
    size_t found = 0;
    size_t assignments = 0;
    ARRAY_EACH(record, records) {
        found += xtrace_text_is_among(xtrace_command_name(record->command), builtins);
        assignments += !span_is_empty(xtrace_command_assigns(record->command));
    }
    return found > 0 && 5 * (found + assignments) >= records->count;
}
