#include "analysis/describe.h"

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
