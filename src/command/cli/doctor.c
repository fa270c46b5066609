/* Each check is a real, short recording, so it fails for whatever would make a user's fail. */
#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapters.h"
#include "attach/thread_stops.h"
#include "base/memory.h"
#include "cli/command.h"
#include "model/numbers.h"
#include "report/overview.h"
#include "session/collect.h"
#include "system/permissions.h"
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

static bool check_timer(TimerChoice timer) {
    static char *const command[] = {"/bin/sh", "-c",
                                    "i=0; while [ $i -lt 60000 ]; do i=$((i + 1)); done", NULL};
    const char *subject = timer == TIMER_PERF ? "perf timer" : "POSIX timer";
    const int refusal = timer == TIMER_PERF ? collect_try_perf() : 0;
    if (refusal) {
        Error cause;
        permissions_explain_perf(refusal, &cause);
        return print_verdict(false, subject,
                             "%s. Until then, Seam falls back on the POSIX timer, and on ptrace.",
                             cause.message);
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

/* The kernel lowers its own limit when perf's interrupts take too long. */
static void check_throttling(void) {
    const long limit = permissions_read_setting("kernel/perf_event_max_sample_rate");
    if (limit > 0 && limit < COLLECT_MAX_RATE) {
        print_verdict(limit > COLLECT_DEFAULT_RATE, "perf's rate",
                      "the kernel throttles it at %s Hz. Keep --hz below that, or run: sudo sysctl "
                      "kernel.perf_event_max_sample_rate=100000",
                      number_count(limit).text);
    }
}

/* Yama lets us look into our own descendants, so the trial is made by one child on another. */
static bool try_to_attach(Error *error) {
    Error *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t target = shared == MAP_FAILED ? -1 : fork();
    if (target == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(pause());
    }
    const pid_t reader = target < 0 ? -1 : fork();
    if (reader == 0) {
        _exit(permissions_check_trace(target, shared) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    const bool works = reader < 0 ? FAIL(error, "fork: %s", strerror(errno))
                                  : (waitpid(reader, &status, 0) == reader && status == 0) ||
                                        FAIL(error, "%s", shared->message);
    if (target > 0) {
        kill(target, SIGKILL);
        waitpid(target, NULL, 0);
        munmap(shared, sizeof *shared);
    }
    return works;
}

static void check_attaching(bool has_perf) {
    static const char subject[] = "--pid and dump";
    Error error;
    if (!try_to_attach(&error)) {
        print_verdict(false, subject, "%s. Until then, %s.%s", error.message,
                      has_perf ? "--pid has no script frames or waits, and dump fails"
                               : "both fail",
                      permissions_yama_scope() > YAMA_ANCESTORS
                          ? " Waits have no stacks even in a command that Seam starts."
                          : "");
    } else if (has_perf) {
        print_verdict(true, subject, "by perf events");
    } else if (thread_stops_are_possible()) {
        print_verdict(true, subject, "by brief ptrace stops, at %d Hz", COLLECT_STOP_RATE);
    } else {
        print_verdict(false, subject,
                      "they need perf events or ptrace. Seam uses ptrace only on x86-64, and where "
                      "no seccomp filter forbids it. In Docker, add --cap-add SYS_PTRACE.");
    }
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
    if (has_perf) {
        check_throttling();
    }
    const bool has_posix = check_timer(TIMER_POSIX);
    check_attaching(collect_try_perf() == 0);
    for (const SeamAdapter *const *adapter = built_adapters; *adapter; adapter++) {
        if ((*adapter)->language && (*adapter)->language->commands) {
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
    .description = "It tries both timers, attaching, and each runtime, and says how to "
                   "mend what fails. It exits 2 if no timer works.",
    .examples = (const Term[]){{"seam doctor", "check this machine"}, {0}},
    .run = run,
};
