#include <limits.h>
#include <signal.h>

#include "adapters.h"
#include "analysis/estimate.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/values.h"
#include "upload/pyroscope.h"

static const char *address;
static const char *metric;

static const Option upload_options[] = {
    {"url", 0, "URL", "the address of the store, such as http://localhost:4040", parse_string,
     &address},
    {"metric", 0, "METRIC", "send only this metric", parse_string, &metric, &metric_choices},
    {0},
};

static bool send_metric(const Profile *profile, const char *name, Error *error) {
    Selection selection;
    const Filter filter = {.metric = name, .adapters = built_adapters};
    const bool is_sent = selection_init(&selection, profile, &filter, error) &&
                         (selection.total.value == 0 || pyroscope_push(address, &selection, error));
    selection_free(&selection);
    return is_sent;
}

static bool send_profile(Profile *profile, const char *path, Error *error) {
    estimate_stacks(profile);
    for (size_t i = 0; i < (metric ? 1 : profile->datasets.count); i++) {
        const char *name =
            metric ? metric : profile_string(profile, profile->datasets.items[i].metric);
        if (!send_metric(profile, name, error)) {
            return FAIL(error, "cannot upload the metric %s of %s: %s", name, path, error->message);
        }
    }
    return true;
}

static int run(char **operands, Error *error) {
    if (!operands[0] || !address) {
        return COMMAND_FAIL(error, "upload needs the profiles to send, and --url");
    }
    Strings paths = {0};
    bool is_done =
        pyroscope_check_address(address, error) && operands_expand_all(operands, &paths, error);
    signal(SIGCHLD, SIG_DFL); /* or curl's status would be thrown away */
    for (size_t i = 0; is_done && i < paths.count; i++) {
        Profile profile;
        is_done = reading_load(paths.items[i], &profile, error) &&
                  send_profile(&profile, paths.items[i], error);
        profile_free(&profile);
    }
    strings_free(&paths);
    return is_done ? EXIT_SUCCESS : EXIT_ERROR;
}

static const Term examples[] = {
    {"seam upload profile.seam --url http://localhost:4040", "send each metric of a profile"},
    {"seam record --rotate 60s --upload http://localhost:4040 -- ./server",
     "send a service's profiles as it runs"},
    {0},
};

const Command upload_command = {
    .name = "upload",
    .operands = "FILE... --url URL [OPTION...]",
    .summary = "Send profiles to Pyroscope",
    .description = "The tenant is PYROSCOPE_TENANT_ID. The credentials are "
                   "PYROSCOPE_BASIC_AUTH_USER and PYROSCOPE_BASIC_AUTH_PASSWORD, or "
                   "PYROSCOPE_AUTH_TOKEN. It stops at the first file that it cannot send.",
    .examples = examples,
    .options = {upload_options},
    .max_operands = INT_MAX,
    .run = run,
};
