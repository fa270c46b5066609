/*
 * The logs of `set -x` in bash and zsh, under a PS4 that has the time. A shell writes a record
 * before each command, so a command has the time from its record to the next.
 */
#include "base/clock.h"
#include "formats/import/line_reader.h"
#include "formats/xtrace/command.h"
#include "formats/xtrace/costs.h"
#include "formats/xtrace/learn.h"
#include "formats/xtrace/readers.h"
#include "formats/xtrace/stack.h"

static const char bash_recipe[] = "in bash, set PS4='+ $EPOCHREALTIME $BASHPID ${#BASH_SOURCE[@]} "
                                  "${BASH_SOURCE-}:$LINENO ${FUNCNAME:--} '";
static const char zsh_recipe[] = "in zsh, set PS4='+%D{%s.%6.} %e %x:%I %N> '";

/* Substitutions seldom nest deeper. If they do, the outermost's record counts twice. */
enum { MOST_UNFINISHED = 8 };

typedef struct Trace {
    Import *import;
    XtraceLayout layout;
    XtraceTimeline timeline;
    XtraceStacks stacks;
    XtraceCosts costs;
    bool has_places;
    /*
     * zsh starts the record of an assignment or a test before it runs the substitutions in it.
     * Each child then writes that part ahead of its own first record, and the parent writes it
     * again, whole and with its old time, when they are done.
     */
    Span unfinished[MOST_UNFINISHED];
    size_t unfinished_count;
    /* The command that is running. */
    Span command;
    uint32_t level;
    StackId line;
    StackId stack;
    size_t record_count;
    bool has_fractions;
    size_t unmatched; /* records under some other PS4 */
    size_t first_unmatched;
} Trace;

static XtraceLines peek_lines(const Bytes *contents) {
    XtraceLines peeked = {0};
    for (LineReader lines = line_reader_peek(contents); line_reader_next(&lines);) {
        ARRAY_PUSH(&peeked, lines.line);
    }
    return peeked;
}

bool xtrace_recognize(const Bytes *contents) {
    XtraceLines lines = peek_lines(contents);
    const bool is_trace = xtrace_learn(&lines, &(XtraceLayout){0}) || xtrace_is_untimed(&lines);
    ARRAY_FREE(&lines);
    return is_trace;
}

static void end_command(Trace *trace, int64_t duration) {
    xtrace_costs_add_time(&trace->costs, trace->stack, trace->timeline.now - duration, duration);
    xtrace_costs_offer_text(&trace->costs, trace->line, trace->command, duration);
}

static void add_record(Trace *trace, const XtraceRecord *record) {
    const int64_t duration = xtrace_timeline_advance(&trace->timeline, record->time);
    if (trace->record_count++ > 0) {
        end_command(trace, duration);
    }
    const XtraceStep step = xtrace_stacks_follow(&trace->stacks, record);
    /* bash traces x=$(command) as two commands, the assignment last. */
    const bool is_continued = record->level < trace->level && step.stack == trace->line &&
                              !span_is_empty(xtrace_command_assigns(record->command));
    trace->command = record->command;
    trace->level = record->level;
    trace->line = trace->stack = step.stack;
    trace->has_fractions = trace->has_fractions || record->time % SECOND != 0;
    if (step.called) {
        xtrace_cost_of(&trace->costs, step.called)->calls++;
    }
    if (!trace->has_places) {
        trace->stack = xtrace_costs_push_command(&trace->costs, step.stack, record->command);
        xtrace_cost_of(&trace->costs, trace->stack)->calls++;
    }
    xtrace_cost_of(&trace->costs, trace->stack)->commands += !is_continued;
}

/* Finds a record that was written into the middle of `record`. */
static bool find_glued(const Trace *trace, const XtraceRecord *record, XtraceRecord *glued) {
    const Span command = record->command;
    const Span assigned = xtrace_command_assigns(command);
    if (!trace->layout.is_zsh) {
        return !span_is_empty(assigned) &&
               xtrace_layout_match(&trace->layout, assigned.end, command.end, glued);
    }
    return (!span_is_empty(assigned) || span_starts_with(command, "[[")) &&
           xtrace_layout_search(&trace->layout, command.start, command.end, glued);
}

/* Its index plus one, if `written` repeats or completes an unfinished record. */
static size_t find_unfinished(const Trace *trace, Span written) {
    size_t count = trace->unfinished_count;
    for (; count > 0; count--) {
        const Span part = trace->unfinished[count - 1];
        if (span_size(part) <= span_size(written) &&
            memcmp(part.start, written.start, span_size(part)) == 0) {
            break;
        }
    }
    return count;
}

static void remember_unfinished(Trace *trace, Span written) {
    if (trace->unfinished_count == MOST_UNFINISHED) {
        memmove(trace->unfinished, trace->unfinished + 1, --trace->unfinished_count * sizeof(Span));
    }
    trace->unfinished[trace->unfinished_count++] = written;
}

static void add_line(Trace *trace, XtraceRecord *record) {
    for (XtraceRecord glued;; *record = glued) {
        const bool is_broken = find_glued(trace, record, &glued);
        record->command.end = is_broken ? glued.start : record->command.end;
        const Span written = {record->start, record->command.end};
        const size_t repeated = find_unfinished(trace, written);
        /* In "A=1 command" the second record is the same shell's, and nothing is written again. */
        const bool is_waiting = is_broken && !span_ends_with(written, " ");
        if (repeated && !is_waiting) {
            trace->unfinished[repeated - 1] = trace->unfinished[--trace->unfinished_count];
        } else if (!repeated && is_waiting) {
            remember_unfinished(trace, written);
        }
        if (!repeated) {
            add_record(trace, record);
            xtrace_cost_of(&trace->costs, trace->stack)->commands -= is_broken;
        }
        if (!is_broken) {
            return;
        }
    }
}

static void add_lines(Trace *trace, const Bytes *contents) {
    XtraceLayout up_to_time = trace->layout;
    strstr(up_to_time.pattern, "%t")[2] = '\0';
    for (LineReader lines = line_reader_open(contents); line_reader_next(&lines);) {
        XtraceRecord record;
        /* Output that shares the log may leave its line open, so a record can start anywhere. */
        if (xtrace_layout_search(&trace->layout, lines.line.start, lines.line.end, &record)) {
            add_line(trace, &record);
        } else if (xtrace_layout_match(&up_to_time, lines.line.start, lines.line.end, &record) ||
                   xtrace_match_untimed(lines.line, &record)) {
            trace->first_unmatched = trace->unmatched++ ? trace->first_unmatched : lines.number;
        }
    }
    end_command(trace, 0);
}

static void warn_of_layout(const Trace *trace) {
    const XtraceStacks *stacks = &trace->stacks;
    const char *lack = NULL;
    if (!stacks->has_names) {
        lack = "This log names no files or functions, so time goes to each command's text, and a "
               "function's does not include its body.";
    } else if (!trace->has_places) {
        lack = "This log has no line numbers, so time goes to each command's text.";
    } else if (stacks->names.has_functions_without_files && trace->layout.is_zsh) {
        lack = "This log has no file for a function, and counts lines from the function's start. "
               "Its stacks are inferred from the order of commands.";
    } else if (!stacks->names.has_functions && !xtrace_layout_has(&trace->layout, "nw") &&
               (!trace->layout.is_zsh || stacks->has_hidden_functions)) {
        lack = "This log names no functions, so their time goes to the lines of their files.";
    } else if (!stacks->has_depth && stacks->names.has_functions) {
        lack = "This log has no call depth, so stacks are inferred from the order of commands, "
               "and recursion is folded.";
    }
    if (lack) {
        import_warn(trace->import, "%s To get more, %s", lack,
                    trace->layout.is_zsh ? zsh_recipe : bash_recipe);
    }
    if (!trace->has_fractions) {
        import_warn(trace->import, "The log's times are whole seconds, so each second goes to "
                                   "whichever command was running as it ended.");
    }
}

static void warn_of_losses(const Trace *trace) {
    static const char *const closers[] = {"set",    "unsetopt", "setopt", "exit",
                                          "return", ":",        "true",   NULL};
    Import *import = trace->import;
    if (!xtrace_text_is_among(xtrace_command_name(trace->command), closers)) {
        import_warn(import, "The last command (%.*s) has no time, as no record follows it.",
                    SPAN_EXCERPT(span_trim(trace->command)));
    }
    if (trace->unmatched > 0) {
        import_warn(import,
                    "Commands that were traced under another PS4 are left out: %zu, from line %zu "
                    "of the log on. Their time is lost, or goes to the command before them.",
                    trace->unmatched, trace->first_unmatched);
    }
    if (trace->timeline.resets > 0) {
        import_warn(import,
                    "The clock goes back in the log. The command at that point has no time.");
    }
    if (trace->stacks.has_overlap) {
        import_warn(import, "Commands ran side by side, in pipelines or in the background. Their "
                            "time goes to the one that started last.");
    }
    if (trace->stacks.is_cut) {
        import_warn(import, "Stacks are cut at the limit of %d frames.", XTRACE_MAX_DEPTH);
    }
    if (interner_count(&trace->costs.texts) > XTRACE_MAX_TEXTS) {
        import_warn(import, "After %d different commands, new ones are listed by name alone.",
                    XTRACE_MAX_TEXTS);
    }
}

bool xtrace_import(const Bytes *contents, Import *import, Error *error) {
    Trace trace = {.import = import};
    XtraceLines lines = peek_lines(contents);
    const bool has_times = xtrace_learn(&lines, &trace.layout);
    ARRAY_FREE(&lines);
    if (!has_times) {
        return FAIL(error, "has no timestamps. Trace again: %s or, %s", bash_recipe, zsh_recipe);
    }
    trace.timeline.clock = trace.layout.clock;
    trace.has_places =
        xtrace_layout_has(&trace.layout, "l") && xtrace_layout_has(&trace.layout, "xN");
    trace.costs = xtrace_costs_begin(import);
    xtrace_stacks_init(&trace.stacks, import, &trace.layout);
    add_lines(&trace, contents);
    warn_of_layout(&trace);
    warn_of_losses(&trace);
    import->profile->recording.duration = trace.timeline.now;
    xtrace_costs_finish(&trace.costs);
    xtrace_stacks_free(&trace.stacks);
    if (trace.record_count < 2) {
        return FAIL(error, "has only one record, and a command's time runs to the next. Each "
                           "record must start a line, and lines must end in LF or CRLF");
    }
    return trace.timeline.now > 0 ||
           FAIL(error,
                "has the same time on every command: the clock is too coarse, or PS4 was set in "
                "double quotes. Trace again: %s or, %s",
                bash_recipe, zsh_recipe);
}
