#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/operands.h"
#include "cli/reading.h"
#include "cli/runs.h"
#include "cli/values.h"
#include "page/page.h"

#define PAGE_ENDING ".html"

static const char *output_path;
static const char *base_path;

static const Option view_options[] = {
    {"output", 'o', "FILE", "where to write the page; by default it opens in a browser",
     parse_string, &output_path},
    {"base", 0, "FILE", "show what has changed since this profile, or directory of runs",
     parse_string, &base_path},
    {0},
};

static bool list_runs(const char *input, Runs *runs, Error *error) {
    if (!base_path) {
        ARRAY_PUSH(&runs->paths, memory_format("%s", input));
        return true;
    }
    if (!operands_expand(base_path, &runs->paths, error)) {
        return false;
    }
    runs->base_count = runs->paths.count;
    return operands_expand(input, &runs->paths, error);
}

static bool load_runs(Runs *runs, Error *error) {
    Filter filter;
    return reading_filter(true, &filter, error) && runs_load(runs, filter, true, error);
}

static bool write_page(const Runs *runs, const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    const char *last = *ARRAY_LAST(&runs->paths);
    page_write(&(Page){runs->selections, runs->paths.items, runs->base_count, runs->paths.count,
                       strcmp(last, DEFAULT_PROFILE) != 0 ? last : NULL},
               output.stream);
    return output_close(&output, error);
}

/* It does not wait for the browser, which must outlast the terminal and keep out of it. */
static bool start_browser(char *path) {
    const bool has_display = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
    char *browser = (char *)environment_or("BROWSER", has_display ? "xdg-open" : NULL);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const bool has_started = browser && posix_spawnp(NULL, browser, &actions, &attributes,
                                                     (char *[]){browser, path, NULL}, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return has_started;
}

static bool show_page(const Runs *runs, Error *error) {
    const char *folder = environment_temporary_folder();
    OWNED_STRING path = path_join(folder, "seam-XXXXXX" PAGE_ENDING);
    const int descriptor = mkstemps(path, sizeof PAGE_ENDING - 1);
    if (descriptor < 0) {
        return FAIL(error, "cannot make a file in %s: %s; give --output", folder, strerror(errno));
    }
    close(descriptor);
    if (!write_page(runs, path, error)) {
        unlink(path);
        return false;
    }
    if (!start_browser(path)) {
        fputs("seam: there is no browser to start here. The page is:\n", stderr);
    }
    puts(path);
    return true;
}

static int run(char **operands, Error *error) {
    Runs runs = {0};
    const char *input = reading_input(operands[0], error);
    const bool is_done =
        input && page_check(error) && list_runs(input, &runs, error) &&
        operands_check_output(output_path, runs.paths.items, runs.paths.count, error) &&
        operands_check_not_export(output_path, error) && load_runs(&runs, error) &&
        (output_path ? write_page(&runs, output_path, error) : show_page(&runs, error));
    runs_free(&runs);
    return is_done ? EXIT_SUCCESS : EXIT_ERROR;
}

static const Term examples[] = {
    {"seam view", "open profile.seam in $BROWSER, or with xdg-open"},
    {"seam view run.seam -o run.html", "make a page to attach to a bug report"},
    {"seam view new.seam --base old.seam", "a flame graph of what has changed"},
    {0},
};

const Command view_command = {
    .name = "view",
    .operands = "[FILE] [OPTION...]",
    .summary = "Explore a profile in a browser, as one file that works offline",
    .description = "The page has the summary, a flame graph, a timeline, tables and source. The "
                   "filters choose which samples go into it.\n" READING_HELP,
    .examples = examples,
    .options = {view_options, filter_options},
    .max_operands = 1,
    .run = run,
};
