/* Each check is a real, short recording, so it fails for whatever would make a user's fail. */
#include <errno.h>
#include <math.h>

#include "adapters.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/command.h"
#include "model/numbers.h"
#include "report/overview.h"
#include "session/collect.h"
#include "system/program_file.h"
#include "table/terminal.h"

/* What a trial recording showed. */
typedef struct Trial {
    Error problem; /* empty if there was none */
    double rate;
    bool has_timer; /* the one that was asked for */
    bool has_script;
} Trial;

static Trial run_trial(char *const *command, TimerChoice timer) {
    const CollectOptions options = {.command = command,
                                    .adapters = built_adapters,
                                    .rate = COLLECT_DEFAULT_RATE,
                                    .clock = CLOCK_CHOICE_CPU,
                                    .timer = timer,
                                    .buffer_size = COLLECT_DEFAULT_BUFFER,
                                    .without_source = true,
                                    .is_silent = true};
    Trial trial = {0};
    Profile profile;
    profile_init(&profile);
    if (collect_profile(&options, &profile, &trial.problem)) {
        Selection selection;
        selection_init(&selection, &profile, &(Filter){0}, &trial.problem);
        trial.rate = overview_rate(&selection);
        trial.has_timer = timer != TIMER_PERF ||
                          strcmp(profile_string(&profile, profile.recording.timer), "perf") == 0;
        ARRAY_EACH(function, &profile.functions)
            trial.has_script |= function->name && function->layer == SEAM_LAYER_SCRIPT;
        const StringIds *warnings = &profile.recording.warnings;
        error_format(&trial.problem, "%s",
                     warnings->count ? profile_string(&profile, warnings->items[0])
                                     : "It gave no samples.");
        selection_free(&selection);
    }
    profile_free(&profile);
    return trial;
}

__attribute__((format(printf, 3, 4))) static bool print_verdict(bool works, const char *subject,
                                                                const char *format, ...) {
    const Terminal terminal = terminal_open(stdout);
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING detail = memory_vformat(format, arguments);
    va_end(arguments);
    terminal_say(&terminal, works ? NULL : STYLE_WARNING, "%s  %s: %s", works ? "ok" : "NO",
                 subject, detail);
    return works;
}

static long read_paranoia(void) {
    enum { LONGEST = 32 };
    Bytes text = {0};
    Error ignored;
    const long level = file_read("/proc/sys/kernel/perf_event_paranoid", LONGEST, &text, &ignored)
                           ? strtol(text.items, NULL, 10)
                           : 0;
    ARRAY_FREE(&text);
    return level;
}

static const char *perf_advice(int cause) {
    if (cause != EACCES && cause != EPERM) {
        return "This kernel or sandbox has no perf events.";
    }
    return read_paranoia() > 2 ? "To allow it, run: sudo sysctl kernel.perf_event_paranoid=2"
                               : "A seccomp filter or security policy forbids it; in Docker, add "
                                 "--cap-add PERFMON.";
}

static bool check_timer(TimerChoice timer) {
    static char *const command[] = {"/bin/sh", "-c",
                                    "i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done", NULL};
    const char *subject = timer == TIMER_PERF ? "perf timer" : "POSIX timer";
    const int refusal = timer == TIMER_PERF ? collect_try_perf() : 0;
    if (refusal) {
        return print_verdict(false, subject,
                             "perf_event_open: %s. Seam falls back on the POSIX timer. %s",
                             strerror(refusal), perf_advice(refusal));
    }
    const Trial trial = run_trial(command, timer);
    if (trial.rate == 0) {
        return print_verdict(false, subject, "%s", trial.problem.message);
    }
    if (!trial.has_timer) {
        return print_verdict(
            false, subject, "it needs a page of locked memory for each thread. Raise `ulimit -l`.");
    }
    return print_verdict(
        true, subject, "%s Hz when asked for %s%s", number_count(llround(trial.rate)).text,
        number_count(COLLECT_DEFAULT_RATE).text,
        timer == TIMER_PERF ? "" : " (the fall-back; it cannot pass the kernel's tick)");
}

static void check_language(const SeamLanguage *language) {
    ARRAY(char *) command = {0};
    OWNED_STRING path = NULL;
    Error ignored;
    for (const char *const *name = language->commands; *name && !path; name++) {
        path = program_find("", *name, &ignored);
    }
    if (!path) {
        print_verdict(false, language->title, "no %s on PATH, so it was not tried. %s",
                      language->commands[0], language->advice);
        return;
    }
    ARRAY_PUSH(&command, path);
    for (const char *const *argument = language->trial; *argument; argument++) {
        ARRAY_PUSH(&command, (char *)*argument);
    }
    ARRAY_PUSH(&command, NULL);
    const Trial trial = run_trial(command.items, TIMER_BEST);
    if (trial.has_script) {
        print_verdict(true, language->title, "%s gives script frames", path);
    } else {
        print_verdict(false, language->title, "%s gives no script frames. %s %s", path,
                      trial.problem.message, language->advice);
    }
    ARRAY_FREE(&command);
}

static int run(char **operands, Error *error) {
    (void)operands;
    OWNED_STRING recorder = collect_find_recorder(error);
    if (!recorder) {
        return COMMAND_FAIL(error, "%s; install Seam again", error->message);
    }
    print_verdict(true, "recorder", "%s", recorder);
    const bool has_perf = check_timer(TIMER_PERF);
    const bool has_posix = check_timer(TIMER_POSIX);
    for (const SeamAdapter *const *adapter = built_adapters; *adapter; adapter++) {
        if ((*adapter)->language) {
            check_language((*adapter)->language);
        }
    }
    for (const char *const *absence = absent_adapters; *absence; absence += 2) {
        print_verdict(false, absence[0], "Seam was built without it. %s", absence[1]);
    }
    return has_perf || has_posix ? EXIT_SUCCESS
                                 : COMMAND_FAIL(error, "nothing can be recorded here");
}

const Command doctor_command = {
    .name = "doctor",
    .operands = "",
    .summary = "Say which timers and runtimes work here, and what to do about the others",
    .description = "It tries both timers and each runtime with a short recording, and says how to "
                   "mend what fails. It exits 2 if no timer works.",
    .examples = (const Term[]){{"seam doctor", "check this machine"}, {0}},
    .run = run,
};
