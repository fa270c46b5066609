#include "base/clock.h"
#include "base/memory.h"
#include "cli/recording.h"
#include "cli/rotation.h"
#include "cli/values.h"
#include "session/saving.h"
#include "top/status_line.h"
#include "upload/pyroscope.h"

#define SHORTEST_PERIOD (100 * MILLISECOND)

static Rotation rotation;

static bool parse_period(const char *text, void *period, Error *error) {
    return parse_time(text, period, error) &&
           (*(int64_t *)period >= SHORTEST_PERIOD || FAIL(error, "\"%s\" is under 100ms", text));
}

static bool parse_keep(const char *text, void *count, Error *error) {
    return parse_integer(text, 1, INT32_MAX, count, error);
}

static bool parse_store(const char *text, void *address, Error *error) {
    return pyroscope_check_address(text, error) && parse_string(text, address, error);
}

static bool prepare(char **operands, Error *error) {
    return recording_prepare("record", operands, error) &&
           (!rotation.store ||
            pyroscope_check_labels((const char *const *)recording_settings.collect.labels, error));
}

static const Option service_options[] = {
    {"rotate", 0, "TIME", "save a profile for each period of this length, such as 60s",
     parse_period, &rotation.period},
    {"keep", 0, "N", "with --rotate, delete all but the newest N", parse_keep, &rotation.keep},
    {"on-profile", 0, "COMMAND", "run this with each finished profile's path as its last argument",
     parse_string, &rotation.command},
    {"upload", 0, "URL", "send each finished profile to Pyroscope, as `seam upload` does",
     parse_store, &rotation.store},
    {0},
};

static int run(char **operands, Error *error) {
    if (rotation.keep && !rotation.period) {
        return COMMAND_FAIL(error, "--keep needs --rotate");
    }
    if (rotation.command && !rotation.command[strspn(rotation.command, " \t\n")]) {
        return COMMAND_FAIL(error, "--on-profile: the command is empty");
    }
    rotation.output = recording_settings.output;
    recording_settings.is_in_periods = rotation.period != 0;
    Session *session =
        prepare(operands, error) ? session_start(&recording_settings.collect, error) : NULL;
    if (!session) {
        return EXIT_ERROR;
    }
    const CollectOptions *options = &recording_settings.collect;
    if (options->pid && !recording_settings.is_quiet) {
        fprintf(stderr, "Sampling process %d. Ctrl-C ends the recording%s.\n", options->pid,
                options->duration ? " early" : "");
    }
    StatusLine status = recording_settings.is_quiet ? (StatusLine){0} : status_line_open();
    while (session_step(session)) {
        rotation_step(&rotation, session);
        status_line_step(&status, session);
    }
    status_line_close(&status);

    Profile profile;
    profile_init(&profile);
    OWNED_STRING path = rotation_path(&rotation, session);
    saving_begin();
    session_finish(session, &profile);
    const bool is_saved = recording_save(&profile, path, error);
    rotation_finish(&rotation, is_saved ? path : NULL);
    return recording_exit(&profile, is_saved);
}

const Command record_command = {
    .name = "record",
    .operands = "[OPTION...] -- COMMAND...\n--pid PID [--duration TIME] [OPTION...]",
    .summary = "Run a command, save its profile, and show where the time went",
    .description = "It follows the command's threads and child processes, keeps off standard "
                   "output, and ends as the command did: with its status, or by its signal.",
    .examples =
        (const Term[]){
            {"seam record -- python3 app.py", "save " DEFAULT_PROFILE ", and print a summary"},
            {"seam record --clock wall -o build.seam -- make",
             "see waits too, in one tree across processes"},
            {"seam record --pid 4242 --duration 10s", "sample a running process for ten seconds"},
            {"seam record --rotate 60s --keep 10 -- ./server",
             "keep a profile of each of the last ten minutes"},
            {0}},
    .options = {recording_options, service_options},
    .max_operands = SIZE_MAX,
    .run = run,
};
