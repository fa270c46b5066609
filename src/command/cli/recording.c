#include "cli/recording.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "adapters.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/shell_words.h"
#include "cli/values.h"
#include "cli/watchdog.h"
#include "formats/load/load.h"
#include "report/report.h"
#include "session/saving.h"
#include "system/running_process.h"

RecordingSettings recording_settings = {
    .collect = {.buffer_size = COLLECT_DEFAULT_BUFFER, .adapters = built_adapters},
    .output = DEFAULT_PROFILE};
typedef ARRAY(char *) Arguments;
static Arguments labels;
static Strings attached_command;

static const char *const clocks[] = {"cpu", "wall", NULL};
static const char *const timers[] = {[TIMER_BEST] = "auto",
                                     [TIMER_PERF] = "perf",
                                     [TIMER_POSIX] = "posix",
                                     [TIMER_PTRACE] = "ptrace",
                                     NULL};

static bool parse_rate(const char *text, void *rate, Error *error) {
    int64_t value = 0;
    const bool is_valid = parse_integer(text, 1, COLLECT_MAX_RATE, &value, error);
    *(uint32_t *)rate = (uint32_t)value;
    return is_valid;
}

static bool parse_buffer(const char *text, void *size, Error *error) {
    int64_t kibibytes = 0;
    const bool is_valid = parse_integer(text, COLLECT_MIN_BUFFER >> 10,
                                        COLLECT_DEFAULT_BUFFER >> 10, &kibibytes, error);
    *(size_t *)size = (size_t)kibibytes << 10;
    return is_valid;
}

static bool parse_clock(const char *text, void *clock, Error *error) {
    unsigned index = 0;
    const bool is_valid = parse_choice(text, CHOICES(clocks), &index, error);
    *(ClockChoice *)clock = index == 0 ? CLOCK_CHOICE_CPU : CLOCK_CHOICE_WALL;
    return is_valid;
}

static bool parse_label(const char *text, void *target, Error *error) {
    Arguments *all = target;
    const size_t key_size = strcspn(text, "=");
    if (key_size == 0 || !text[key_size]) {
        return FAIL(error, "\"%s\" is not KEY=VALUE", text);
    }
    ARRAY_EACH(label, all) {
        if (strncmp(*label, text, key_size + 1) == 0) {
            return FAIL(error, "\"%.*s\" is given twice", (int)key_size, text);
        }
    }
    ARRAY_PUSH(all, (char *)text);
    return true;
}

static bool parse_duration(const char *text, void *duration, Error *error) {
    return parse_time(text, duration, error) &&
           (*(int64_t *)duration > 0 || FAIL(error, "\"%s\" is no time at all", text));
}

const Option recording_options[] = {
    {"output", 'o', "FILE", "where to save the profile; " DEFAULT_PROFILE " by default",
     parse_string, &recording_settings.output},
    {"quiet", 'q', NULL, "print no summary", parse_flag, &recording_settings.is_quiet},
    {"pid", 'p', "PID", "attach to a running process, in place of a command", parse_pid,
     &recording_settings.collect.pid},
    {"duration", 0, "TIME", "with --pid, stop after this long; otherwise at Ctrl-C or its end",
     parse_duration, &recording_settings.collect.duration},
    {"hz", 0, "N",
     "samples a second, up to 10000; by default 1000, 250 with --alloc, or 200 by ptrace",
     parse_rate, &recording_settings.collect.rate},
    {"calls", 0, NULL,
     "count calls exactly: in Lua, PHP, Python, Ruby, shells, and code built with "
     "-finstrument-functions",
     parse_flag, &recording_settings.collect.with_calls},
    {"alloc", 0, NULL, "see who allocates memory, and what is still live at the end", parse_flag,
     &recording_settings.collect.with_allocations},
    {"clock", 0, "CLOCK", "cpu, or wall to see waits too; wall is the default for a shell",
     parse_clock, &recording_settings.collect.clock, CHOICES(clocks)},
    {"label", 0, "KEY=VALUE", "note this in the profile; it can be repeated", parse_label, &labels},
    {"timer", 0, "TIMER", "auto (the default), perf, posix, or with --pid ptrace", NULL,
     &recording_settings.collect.timer, CHOICES(timers)},
    {"no-source", 0, NULL,
     "leave out source, machine code, bytecode operands and children's arguments", parse_flag,
     &recording_settings.collect.without_source},
    {"debuginfod", 0, NULL, "fetch missing debug files from $DEBUGINFOD_URLS", parse_flag,
     &recording_settings.collect.with_debuginfod},
    {"buffer", 0, "KIB", "the most shared memory to use; 65536 by default", parse_buffer,
     &recording_settings.collect.buffer_size},
    {0},
};

static bool choose_process(char **operands, Error *error) {
    CollectOptions *options = &recording_settings.collect;
    if (operands[0]) {
        return FAIL(error, "give --pid or a command, not both");
    }
    if (options->with_calls || options->with_allocations) {
        return FAIL(error, "%s needs Seam to start the program, so it cannot go with --pid",
                    options->with_calls ? "--calls" : "--alloc");
    }
    if (options->timer == TIMER_POSIX) {
        return FAIL(
            error, "--timer posix needs Seam to start the program. With --pid, use --timer ptrace");
    }
    const bool exists = process_command(options->pid, &attached_command, error);
    options->command = attached_command.items;
    return exists;
}

static bool choose_command(const char *name, char **operands, Error *error) {
    if (!operands[0]) {
        return FAIL(error, "%s needs a command: seam %s -- COMMAND...", name, name);
    }
    if (recording_settings.collect.duration) {
        return FAIL(error, "--duration needs --pid. To end a command, run it under timeout(1)");
    }
    if (recording_settings.collect.timer == TIMER_PTRACE) {
        return FAIL(error, "--timer ptrace needs --pid. For a command, --timer posix avoids perf");
    }
    recording_settings.collect.command = operands;
    return true;
}

/* Allocations have samples of their own to pay for, so time then gets fewer. */
static void choose_rate(CollectOptions *options) {
    enum { RATE_WITH_ALLOCATIONS = 250 };
    options->is_rate_given = options->rate != 0;
    if (options->rate == 0) {
        const bool stops =
            options->pid && (options->timer == TIMER_PTRACE || collect_try_perf() != 0);
        options->rate = stops                       ? COLLECT_STOP_RATE
                        : options->with_allocations ? RATE_WITH_ALLOCATIONS
                                                    : COLLECT_DEFAULT_RATE;
    }
}

bool recording_prepare(const char *name, char **operands, Error *error) {
    if (!(recording_settings.collect.pid ? choose_process(operands, error)
                                         : choose_command(name, operands, error))) {
        return false;
    }
    if (strcmp(recording_settings.output, "-") == 0) {
        return FAIL(error, "--output: standard output is the program's; name a file");
    }
    choose_rate(&recording_settings.collect);
    ARRAY_PUSH(&labels, NULL);
    recording_settings.collect.labels = labels.items;
    recording_settings.collect.spool = watchdog_start(
        recording_settings.output, recording_settings.is_in_periods, recording_settings.is_quiet);
    return output_check(recording_settings.output, error);
}

/*
 * The run cannot be had again, so a profile that does not fit where it was meant to go goes
 * elsewhere.
 */
static bool save(const Profile *profile, const char *output, Error *error) {
    Error ignored;
    if (profile_save(profile, output, error)) {
        return true;
    }
    OWNED_STRING fallback = memory_format("%s/profile-XXXXXX.seam", environment_temporary_folder());
    const int fd = mkstemps(fallback, strlen(".seam"));
    if (fd < 0) {
        return false;
    }
    close(fd);
    if (profile_save(profile, fallback, &ignored)) {
        return FAIL(error, "%s; the profile is in %s instead", error->message, fallback);
    }
    unlink(fallback);
    return false;
}

static void print_summary(const Profile *profile, const char *output) {
    const Terminal terminal = terminal_open(stderr);
    const bool is_default = strcmp(output, DEFAULT_PROFILE) == 0;
    Selection selection;
    Error ignored; /* an empty filter is always valid */
    selection_init(&selection, profile, &(Filter){.adapters = built_adapters}, &ignored);
    fputc('\n', stderr);
    report_write(&selection,
                 &(ReportOptions){.view = &report_views[0], .path = is_default ? NULL : output},
                 stderr);
    fputc('\n', stderr);
    Bytes command = {0};
    bytes_append_text(&command, "seam report");
    if (!is_default) {
        shell_words_append(&command, output);
    }
    terminal_say(&terminal, STYLE_FAINT, "Saved %s. For more: %s --view tree", output,
                 command.items);
    ARRAY_FREE(&command);
    selection_free(&selection);
}

/* Even --quiet says why a profile is empty. */
static void print_warnings(const Profile *profile) {
    const Terminal terminal = terminal_open(stderr);
    ARRAY_EACH(warning, &profile->recording.warnings)
        terminal_say(&terminal, NULL, "seam: %s", profile_string(profile, *warning));
}

bool recording_save(const Profile *profile, const char *path, Error *error) {
    progress_step("saving", 0);
    const bool is_saved = save(profile, path, error);
    saving_end();
    watchdog_stop();
    if (!is_saved) {
        return false;
    }
    if (!recording_settings.is_quiet) {
        print_summary(profile, path);
    } else if (profile->threads.count == 1) {
        print_warnings(profile);
    }
    return true;
}

/*
 * Our caller must see what it would have seen of the program. The core, if any, is the program's.
 */
static void die_of(int number) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}

int recording_exit(Profile *profile, bool is_saved) {
    enum { KILLED_BY_SIGNAL = 128 };
    const int killer = (int)profile->recording.exit_signal;
    const int status = killer ? KILLED_BY_SIGNAL + killer : (int)profile->recording.exit_code;
    profile_free(profile);
    if (is_saved && killer) {
        die_of(killer);
    }
    return is_saved ? status : EXIT_ERROR;
}
