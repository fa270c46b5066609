#include "cli/help.h"

#include "base/memory.h"

enum {
    PAGE_WIDTH = 80, /* help reads the same on every terminal, and in a pipe */
    OPTION_WIDTH = 24,
    NAME_WIDTH = 10,
    GAP = 2,
};

/* Goes on from column `indent`, where further lines start too. */
static void print_wrapped(const char *text, int indent) {
    const int room = PAGE_WIDTH - indent;
    while (*text) {
        int length = (int)strcspn(text, "\n");
        const char *space = length > room ? memrchr(text, ' ', (size_t)room + 1) : NULL;
        length = space ? (int)(space - text) : length;
        printf("%.*s\n%s", length, text, text[length] == '\n' ? "\n" : "");
        text += length + (text[length] != '\0');
        printf("%*s", *text ? indent : 0, "");
    }
}

static void print_entry(const char *term, int width, const char *help) {
    const int indent = GAP + width + GAP;
    if (printf("%*s%-*s", GAP, "", width, term) > GAP + width) {
        printf("\n%*s", indent - GAP, "");
    }
    printf("%*s", GAP, "");
    print_wrapped(help, indent);
}

char *help_usage(const Command *command, const char *separator) {
    Bytes usage = {0};
    OWNED_STRING forms = memory_format("%s", command->operands);
    for (char *rest = forms; rest;) {
        const char *form = strsep(&rest, "\n");
        bytes_format(&usage, "seam %s%s%s%s", command->name, form[0] ? " " : "", form,
                     rest ? separator : "");
    }
    return usage.items;
}

void help_print_commands(void) {
    puts("usage: seam COMMAND [ARGUMENT...]\n\n" SEAM_SUMMARY ".\n\ncommands:");
    for (const Command *const *command = commands; *command; command++) {
        print_entry((*command)->name, NAME_WIDTH, (*command)->summary);
    }
    puts("\nStart with `seam record -- python3 app.py`, and then `seam view`.\n"
         "`seam COMMAND --help` lists the options, and `seam --version` the version.");
}

static void print_option(const Option *option) {
    OWNED_STRING letter =
        option->letter ? memory_format("-%c,", option->letter) : memory_format("   ");
    OWNED_STRING term =
        memory_format("%s --%s%s%s", letter, option->name, option->argument ? " " : "",
                      option->argument ? option->argument : "");
    print_entry(term, OPTION_WIDTH, option->help);
}

static void print_choices(const Choices *choices) {
    int width = 0;
    for (size_t i = 0; choices_name(choices, i); i++) {
        width = MAX(width, (int)strlen(choices_name(choices, i)));
    }
    printf("\n%s:\n", choices->title);
    for (size_t i = 0; choices_name(choices, i); i++) {
        OWNED_STRING description = choices_describe(choices, i);
        print_entry(choices_name(choices, i), width, description);
    }
}

void help_print_command(const Command *command) {
    OWNED_STRING usage = help_usage(command, "\n       ");
    printf("usage: %s\n\n%s.\n", usage, command->summary);
    if (command->description) {
        putchar('\n');
        print_wrapped(command->description, 0);
    }
    puts("\noptions:");
    Options options = command_options(command);
    ARRAY_EACH(option, &options)
        print_option(option);
    ARRAY_EACH(option, &options) {
        if (option->choices && option->choices->title) {
            print_choices(option->choices);
        }
    }
    ARRAY_FREE(&options);
    for (const Term *example = command->examples; example && example->name; example++) {
        printf("%s", example == command->examples ? "\nexamples:\n" : "");
        print_entry(example->name, GAP, example->help);
    }
}
