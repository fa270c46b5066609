#include "cli/recover.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "adapters.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cli/command.h"
#include "cli/period_name.h"
#include "cli/values.h"
#include "formats/load/load.h"
#include "session/spool.h"
#include "system/temp_files.h"
#include "table/terminal.h"

static const char *chosen_output;

/* A file that has changed since the recording began is a later run's, and stays. */
static char *choose_path(const Recovered *recovered) {
    const int64_t start = recovered->profile.recording.start_time;
    struct stat status;
    if (chosen_output) {
        return memory_format("%s", chosen_output);
    }
    const bool is_taken =
        stat(recovered->output, &status) == 0 && clock_nanoseconds(status.st_ctim) >= start;
    return is_taken || recovered->is_in_periods ? period_name(recovered->output, start)
                                                : memory_format("%s", recovered->output);
}

/* Sets `saved` to the profile's path, unless the spool is not ours to take or has nothing in it. */
static bool recover(const char *spool, bool waits_for_maker, char **saved, Error *error) {
    const int fd = temp_files_claim(spool, waits_for_maker);
    if (fd < 0) {
        return true;
    }
    Recovered recovered;
    bool is_done = spool_read(spool, fd, built_adapters, &recovered, error);
    if (is_done && recovered.output) {
        *saved = choose_path(&recovered);
        is_done = profile_save(&recovered.profile, *saved, error) ||
                  FAIL(error, "%s; `seam recover -o FILE` saves it elsewhere", error->message);
    }
    if (is_done) {
        spool_remove(spool);
    }
    close(fd);
    profile_free(&recovered.profile);
    free(recovered.output);
    return is_done;
}

void recover_parents(bool is_quiet) {
    spool_sweep(temp_files_token(), true);
    Strings spools = spool_list(temp_files_token());
    ARRAY_EACH(spool, &spools) {
        OWNED_STRING saved = NULL;
        Error error;
        if (!recover(*spool, true, &saved, &error)) {
            command_say("%s", error.message);
        } else if (saved && !is_quiet) {
            command_say("the recording was cut off; %s has what it gathered", saved);
        }
    }
    strings_free(&spools);
}

static int run(char **operands, Error *error) {
    const Terminal terminal = {stderr, SIZE_MAX, false};
    bool has_found = false;
    bool has_failed = false;
    (void)operands;
    signal(SIGXFSZ, SIG_IGN);
    spool_sweep(TEMP_FILES_ANY_TOKEN, false);
    Strings spools = spool_list(TEMP_FILES_ANY_TOKEN);
    for (size_t i = spools.count; i-- > 0 && !(has_found && chosen_output);) {
        OWNED_STRING saved = NULL;
        Error failure;
        if (!recover(spools.items[i], false, &saved, &failure)) {
            command_say("%s", failure.message);
            has_failed = true;
        } else if (saved) {
            terminal_say(&terminal, NULL, "Saved %s", saved);
        }
        has_found = has_found || saved;
    }
    strings_free(&spools);
    if (!has_found && !has_failed && chosen_output) {
        return COMMAND_FAIL(error, "there is no killed recording to save as %s", chosen_output);
    }
    if (!has_found && !has_failed) {
        terminal_say(&terminal, NULL, "There is nothing to recover.");
    }
    return has_failed ? EXIT_ERROR : EXIT_SUCCESS;
}

static const Option recover_options[] = {
    {"output", 'o', "FILE", "save only the latest recording, and here", parse_string,
     &chosen_output},
    {0},
};

const Command recover_command = {
    .name = "recover",
    .operands = "[-o FILE]",
    .summary = "Save what killed recordings had gathered",
    .description = "A killed recording saves itself, unless all of Seam's processes die at once. "
                   "This saves each such recording in $TMPDIR where its profile was meant to go, "
                   "and removes its files. It exits 2 if one cannot be saved.",
    .examples = (const Term[]){{"seam recover", "save them all, and say where"},
                               {"seam recover -o last.seam", "save the latest in another place"},
                               {0}},
    .options = {recover_options},
    .run = run,
};
