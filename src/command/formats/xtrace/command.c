#include "formats/xtrace/command.h"

/* The same command may be looked at many times, so no more of a word than a path can have. */
enum { LONGEST_WORD = 1024 };

bool xtrace_text_is_among(Span text, const char *const *strings) {
    while (*strings && !span_equals(text, *strings)) {
        strings++;
    }
    return *strings != NULL;
}

static Span head_of(Span text) {
    return (Span){text.start,
                  span_size(text) > LONGEST_WORD ? text.start + LONGEST_WORD : text.end};
}

static Span take_word(Span *command) {
    const bool is_quoted = span_take(command, "'");
    Span near = head_of(*command);
    const Span word = span_take_until(&near, is_quoted ? '\'' : ' ');
    command->start = near.start;
    span_take(command, " ");
    return word;
}

Span xtrace_command_name(Span command) {
    return take_word(&command);
}

Span xtrace_command_assigns(Span command) {
    command = head_of(command);
    for (const char *at = command.start; at < command.end && *at != ' ' && *at != '\''; at++) {
        if (*at == '=' && at > command.start) {
            return (Span){command.start, at + 1};
        }
    }
    return span_of("");
}

Span xtrace_command_sources(Span command) {
    if (!span_take(&command, "builtin ")) {
        span_take(&command, "command ");
    }
    if (!span_take(&command, ". ") && !span_take(&command, "source ")) {
        return span_of("");
    }
    span_take(&command, "-- ");
    return take_word(&command);
}

bool xtrace_command_runs(Span command, Span file) {
    enum { MOST_WORDS = 6 }; /* as in "env A=1 bash -e -x FILE" */
    for (int i = 0; i < MOST_WORDS && !span_is_empty(command); i++) {
        if (xtrace_paths_agree(take_word(&command), file)) {
            return true;
        }
    }
    return false;
}

bool xtrace_paths_agree(Span left, Span right) {
    if (span_is_empty(left) || span_is_empty(right)) {
        return false;
    }
    span_take(&left, "./");
    span_take(&right, "./");
    const Span longer = span_size(left) > span_size(right) ? left : right;
    const Span shorter = span_size(left) > span_size(right) ? right : left;
    const Span tail = {longer.end - span_size(shorter), longer.end};
    return (tail.start == longer.start || tail.start[-1] == '/') && span_same(tail, shorter);
}

Span xtrace_path_base(Span path) {
    const char *slash = memrchr(path.start, '/', span_size(path));
    return slash && slash + 1 < path.end ? (Span){slash + 1, path.end} : path;
}
