#include "top/top.h"

#include "cli/recording.h"

static int run(char **operands, Error *error) {
    Profile profile;
    bool is_stopped = false;
    profile_init(&profile);
    const bool is_saved = recording_prepare("top", operands, error) &&
                          top_run(recording_settings.collect, &profile, &is_stopped, error) &&
                          recording_save(&profile, recording_settings.output, error);
    if (is_stopped) {
        profile.recording.exit_signal = profile.recording.exit_code = 0; /* it did as it was told */
    }
    return recording_exit(&profile, is_saved);
}

const Command top_command = {
    .name = "top",
    .operands = "[OPTION...] -- COMMAND...\n--pid PID [--duration TIME] [OPTION...]",
    .summary = "Run a command, and watch where its time goes",
    .description = "It needs a terminal, where ? lists the keys. At the end it saves a profile, as "
                   "`seam record` does.",
    .examples = (const Term[]){{"seam top -- node server.js", "watch a server as it runs"}, {0}},
    .options = {recording_options},
    .max_operands = SIZE_MAX,
    .run = run,
};
