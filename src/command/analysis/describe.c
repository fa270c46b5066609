#include "analysis/describe.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "model/numbers.h"

char *describe_command(const Profile *profile) {
    Bytes command = {0};
    bytes_append_text(&command, "");
    ARRAY_EACH(argument, &profile->recording.command) {
        const char *word = profile_string(profile, *argument);
        /* Other tools give a command as one text, which has lost its quotes already. */
        if (profile->recording.origin) {
            bytes_format(&command, "%s%s", command.count > 0 ? " " : "", word);
        } else {
            shell_words_append(&command, word);
        }
    }
    if (command.count == 0 && profile->recording.origin) {
        ARRAY_FREE(&command);
        return memory_format("imported from %s",
                             profile_string(profile, profile->recording.origin));
    }
    return command.items;
}

char *describe_cost(const Selection *selection, const Cost *cost) {
    const char *unit = selection->unit;
    Bytes text = {0};
    bytes_format(&text, "%s: %s", selection->metric, number_amount(cost->value, unit).text);
    if (!unit_is_time(unit) && !unit_decimals(unit) && strcmp(unit, "bytes") != 0 &&
        strcmp(unit, "count") != 0 && strcmp(unit, selection->metric) != 0) {
        bytes_format(&text, " %s", unit);
    }
    if (cost->samples > 0 && cost->samples != cost->value) {
        bytes_format(&text, " in %s sample%s", number_count(cost->samples).text,
                     plural(cost->samples));
    }
    return text.items;
}

static void append_option(Bytes *line, const char *option, const char *value) {
    if (value) {
        shell_words_append(line, option);
        shell_words_append(line, value);
    }
}

static void append_time(Bytes *line, const char *option, int64_t time) {
    OWNED_STRING seconds = time ? memory_format("%.9gs", (double)time / SECOND) : NULL;
    append_option(line, option, seconds);
}

char *describe_filter(const Filter *filter) {
    Bytes layers = {0};
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        if (filter->layers >> layer & 1) {
            bytes_format(&layers, "%s%s", layers.count > 0 ? "," : "", layer_name(layer));
        }
    }
    Bytes line = {0};
    bytes_append_text(&line, "");
    append_option(&line, "--metric", filter->metric);
    append_option(&line, "--mine", filter->mine);
    append_option(&line, "--function", filter->function == filter->focus ? NULL : filter->function);
    append_option(&line, "--file", filter->file);
    append_option(&line, "--package", filter->package);
    append_option(&line, "--focus", filter->focus);
    append_option(&line, "--exclude", filter->exclude);
    append_option(&line, "--layer", layers.items);
    append_option(&line, "--thread", filter->thread);
    append_time(&line, "--from", filter->from);
    append_time(&line, "--to", filter->to);
    if (filter->with_internal) {
        shell_words_append(&line, "--vm");
    }
    if (filter->without_inlined) {
        shell_words_append(&line, "--no-inline");
    }
    ARRAY_FREE(&layers);
    return line.items;
}

char *describe_mine(const Selection *selection) {
    const Packages *packages = &selection->packages;
    OWNED_STRING files = packages_describe_mine(packages, selection->profile);
    if (packages->basis == MINE_STAND_IN) {
        return memory_format("Guessed that %s stands in for your code (--mine changes that).",
                             packages_name(packages, packages->stand_in));
    }
    if (packages->basis == MINE_GIVEN) {
        return memory_format("Your code is %s.", files);
    }
    return files[0] ? memory_format("Guessed that your code is %s (--mine changes that).", files)
                    : memory_format("None of the code seems to be yours (--mine says which is).");
}
