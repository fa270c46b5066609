#include <errno.h>
#include <locale.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/main_thread.h"
#include "cli/suggestions.h"

static void exit_without_memory(void) {
    fputs("seam: out of memory\n", stderr);
    _exit(EXIT_ERROR);
}

static bool is_either(const char *word, const char *one, const char *other) {
    return strcmp(word, one) == 0 || strcmp(word, other) == 0;
}

static int dispatch(int argc, char **argv, Error *error) {
    if (argc < 2) {
        return COMMAND_FAIL(error, "no command; `seam --help` lists them");
    }
    if (strcmp(argv[1], "help") == 0 && argc == 3) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (is_either(argv[1], "-h", "--help") || strcmp(argv[1], "help") == 0) {
        help_print_commands();
        return EXIT_SUCCESS;
    }
    if (is_either(argv[1], "-V", "--version") || strcmp(argv[1], "version") == 0) {
        puts("seam " SEAM_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; commands[i]; i++) {
        if (strcmp(argv[1], commands[i]->name) == 0) {
            return command_run(commands[i], argc - 1, argv + 1, error);
        }
    }
    return suggest_for_command(argv[1], error);
}

static int run(int argc, char **argv) {
    Error error = {0};
    setlocale(LC_CTYPE, "C.UTF-8");
    memory_on_exhaustion(exit_without_memory);
    int status = dispatch(argc, argv, &error);
    if (status == EXIT_SUCCESS && fflush(stdout) != 0) {
        status = COMMAND_FAIL(&error, "cannot write standard output: %s", strerror(errno));
    }
    if (error.message[0]) {
        command_say("%s", error.message);
    }
    return status;
}

int main(int argc, char **argv) {
    return main_thread_run(run, argc, argv);
}
