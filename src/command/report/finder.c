#include "report/finder.h"

#include "analysis/describe.h"
#include "analysis/mine.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "model/numbers.h"

enum { WIDEST_NAME = 50 };

const char *finder_percent(Finder *finder, double share) {
    return interner_format(&finder->strings, "%.0f%%", 100 * share);
}

double finder_share(const Finder *finder, int64_t value) {
    return fraction_of(value, finder->working->total.value);
}

const char *finder_keep_name(Finder *finder, char *text) {
    OWNED_STRING whole = text;
    OWNED_STRING shortened = text_collapse_arguments(whole, WIDEST_NAME);
    return interner_format(&finder->strings, "%s", shortened);
}

static const char *quote(Finder *finder, const char *word) {
    Bytes line = {0};
    shell_words_append(&line, word);
    const char *kept = interner_format(&finder->strings, "%s", line.items);
    ARRAY_FREE(&line);
    return kept;
}

/* With the space before it. A profile that was piped in has no name to repeat. */
static const char *path_argument(Finder *finder) {
    const char *path = finder->path;
    return !path ? ""
                 : interner_format(&finder->strings, " %s",
                                   strcmp(path, "-") == 0 ? "FILE" : quote(finder, path));
}

char *finder_command(Finder *finder, const char *name, const char *options) {
    const Selection *whole = finder->whole;
    Filter given = whole->filter;
    const bool is_default =
        whole->dataset == whole->profile->datasets.items && !whole->counts_samples;
    given.metric = is_default ? NULL : whole->metric;
    OWNED_STRING filter = describe_filter(&given);
    return memory_format("seam %s%s %s%s%s", name, path_argument(finder), options,
                         filter[0] ? " " : "", filter);
}

char *finder_command_on(Finder *finder, const char *name, const char *options,
                        FunctionId function) {
    OWNED_STRING all = memory_format(
        "%s%s", options, quote(finder, selection_label(finder->whole, function)->unique));
    return finder_command(finder, name, all);
}

char *finder_wall_command(Finder *finder) {
    enum { LONGEST_COMMAND = 200 };
    const Profile *profile = finder->whole->profile;
    if (profile_dataset(profile, "wall")) {
        return memory_format("seam report%s --metric wall", path_argument(finder));
    }
    if (profile->recording.attached_pid) {
        return memory_format("seam record --clock wall --pid %u", profile->recording.attached_pid);
    }
    if (profile->recording.is_unfinished && profile->processes.count > 0) {
        return memory_format("seam record --clock wall --pid %u",
                             (unsigned)profile->processes.items->pid);
    }
    /* A command with escapes in it could not be copied. */
    OWNED_STRING command = describe_command(profile);
    OWNED_STRING shown = text_escape(command, "");
    const bool is_plain = strcmp(shown, command) == 0 && strlen(command) <= LONGEST_COMMAND;
    return memory_format("seam record --clock wall -- %s", is_plain ? command : "COMMAND...");
}

void finder_add(Finder *finder, double weight, char *text, char *command) {
    ARRAY_PUSH(&finder->findings, (Finding){weight, text, command});
}

const char *finder_blame(Finder *finder, const bool *stacks, int64_t total, const char *verb,
                         const char *object) {
    enum { LEAST_PART = 5 };
    Mine mine = mine_compute(finder->working, stacks);
    const char *sentence = "";
    if (mine.lines.count > 0 && mine.lines.items->own.value >= total / LEAST_PART) {
        const MineLine *line = mine.lines.items;
        const double share = fraction_of(line->own.value, total);
        sentence = interner_format(
            &finder->strings, " %s %s %s of %s.",
            finder_keep_name(finder, mine_describe_line(finder->working, &line->key)), verb,
            share > 0.995 ? "all" : finder_percent(finder, share), object);
        *(int64_t *)interner_put(&finder->named_lines, &line->key, sizeof line->key) +=
            line->own.value;
    }
    ARRAY_FREE(&mine.lines);
    return sentence;
}
