#include "cli/suggestions.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/memory.h"
#include "system/program_file.h"

/*
 * Whether one letter is wrong, missing or extra, or two have changed places, or the end is left
 * off.
 */
static bool is_near(const char *typed, const char *name) {
    if (!*typed) {
        return false;
    }
    for (; *typed && *typed == *name; name++) {
        typed++;
    }
    if (!*typed || strcmp(typed + 1, name) == 0) {
        return true;
    }
    return *name &&
           (strcmp(typed, name + 1) == 0 || strcmp(typed + 1, name + 1) == 0 ||
            (typed[0] == name[1] && typed[1] == name[0] && strcmp(typed + 2, name + 2) == 0));
}

__attribute__((format(printf, 2, 3))) static void add_guess(Bytes *guesses, const char *format,
                                                            ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING guess = memory_vformat(format, arguments);
    va_end(arguments);
    bytes_format(guesses, "%s`%s`", guesses->count ? " or " : "", guess);
}

static int refuse(const char *mistake, Bytes *guesses, const char *help, Error *error) {
    if (guesses->count) {
        error_format(error, "%s; did you mean %s?", mistake, guesses->items);
    } else {
        error_format(error, "%s; `%s --help` lists them", mistake, help);
    }
    ARRAY_FREE(guesses);
    return EXIT_ERROR;
}

/* The word may be what the command should have been given. */
static void guess_missing_command(const char *word, Bytes *guesses) {
    Error ignored;
    OWNED_STRING program = program_find("", word, &ignored);
    const bool is_file = !program && access(word, F_OK) == 0;
    if (is_file) {
        add_guess(guesses, "seam report %s", word);
    }
    if (program || (is_file && fnmatch("*.seam", word, 0) != 0)) {
        add_guess(guesses, "seam record -- %s%s", program ? "" : "INTERPRETER ", word);
    }
}

int suggest_for_command(const char *word, Error *error) {
    if (word[0] == '-') {
        return COMMAND_FAIL(error, "a command must come before %s; `seam --help` lists them", word);
    }
    Bytes guesses = {0};
    for (const Command *const *command = commands; *command; command++) {
        if (is_near(word, (*command)->name)) {
            add_guess(&guesses, "%s", (*command)->name);
        }
    }
    if (!guesses.count) {
        guess_missing_command(word, &guesses);
    }
    OWNED_STRING mistake = memory_format("unknown command \"%s\"", word);
    return refuse(mistake, &guesses, "seam", error);
}

/* By its name, or by one of its values: --json for --format json. */
static void guess_option(const Option *option, const char *typed, Bytes *guesses) {
    if (is_near(typed, option->name)) {
        add_guess(guesses, "--%s", option->name);
    }
    for (size_t i = 0; option->choices && choices_name(option->choices, i); i++) {
        if (strcmp(typed, choices_name(option->choices, i)) == 0) {
            add_guess(guesses, "--%s %s", option->name, typed);
        }
    }
}

int suggest_for_option(const Command *command, const char *word, Error *error) {
    const int dashes = (int)strspn(word, "-");
    OWNED_STRING typed = memory_format("%.*s", (int)strcspn(word + dashes, "="), word + dashes);
    Bytes guesses = {0};
    Options options = command_options(command);
    ARRAY_EACH(option, &options)
        guess_option(option, typed, &guesses);
    ARRAY_FREE(&options);
    OWNED_STRING mistake = memory_format("unknown option %.*s%s", dashes, word, typed);
    OWNED_STRING help = memory_format("seam %s", command->name);
    return refuse(mistake, &guesses, help, error);
}
