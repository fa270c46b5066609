#include "cli/command.h"

#include <getopt.h>

#include "base/memory.h"

enum { FIRST_LONG_OPTION = 256 }; /* getopt_long's values for options that have no letter */

typedef struct Parser {
    ARRAY(Option) options;
    ARRAY(struct option) long_options;
    Bytes letters;
} Parser;

static const Option help_option = {"help", 'h', NULL, "show this help", NULL, NULL};

static void add_option(Parser *parser, const Option *option) {
    const int value =
        option->letter ? option->letter : FIRST_LONG_OPTION + (int)parser->options.count;
    ARRAY_PUSH(&parser->long_options,
               (struct option){option->name, option->argument ? required_argument : no_argument,
                               NULL, value});
    ARRAY_PUSH(&parser->options, *option);
    bytes_append(&parser->letters, &option->letter, option->letter != 0);
    bytes_append(&parser->letters, ":", option->letter && option->argument);
}

static Parser make_parser(const Command *command) {
    Parser parser = {0};
    bytes_append(&parser.letters, "+", command->max_operands == SIZE_MAX);
    bytes_append(&parser.letters, ":", 1);
    for (size_t i = 0; i < COUNT_OF(command->options); i++) {
        for (const Option *option = command->options[i]; option && option->name; option++) {
            add_option(&parser, option);
        }
    }
    add_option(&parser, &help_option);
    ARRAY_PUSH(&parser.long_options, (struct option){0});
    return parser;
}

void command_print_entry(const char *term, const char *help) {
    printf("  %-22s  %s\n", term, help);
}

static int print_help(const Command *command, const Parser *parser) {
    printf("usage: seam %s %s\n\n%s.\n\noptions:\n", command->name, command->operands,
           command->summary);
    ARRAY_EACH(option, &parser->options) {
        OWNED_STRING letter =
            option->letter ? memory_format("-%c,", option->letter) : memory_format("   ");
        OWNED_STRING term = memory_format("%s --%s %s", letter, option->name,
                                          option->argument ? option->argument : "");
        command_print_entry(term, option->help);
    }
    if (command->print_more_help) {
        command->print_more_help();
    }
    return EXIT_SUCCESS;
}

static const Option *find_option(const Parser *parser, int value) {
    for (size_t i = 0; i < parser->options.count; i++) {
        if (parser->long_options.items[i].val == value) {
            return &parser->options.items[i];
        }
    }
    return NULL;
}

static int refuse(const Command *command, const Parser *parser, int value, const char *word,
                  Error *error) {
    const Option *option = find_option(parser, optopt);
    if (option) {
        return COMMAND_FAIL(error, "--%s %s", option->name,
                            value == ':' ? "needs a value" : "takes no value");
    }
    OWNED_STRING letter = memory_format("-%c", optopt);
    return COMMAND_FAIL(error, "unknown option %s; `seam %s --help` lists them",
                        optopt ? letter : word, command->name);
}

static int parse_and_run(const Command *command, const Parser *parser, int argc, char **argv,
                         Error *error) {
    opterr = 0;
    for (int value = 0; (value = getopt_long(argc, argv, parser->letters.items,
                                             parser->long_options.items, NULL)) != -1;) {
        const Option *option = find_option(parser, value);
        if (!option) {
            return refuse(command, parser, value, argv[optind - 1], error);
        }
        if (!option->parse) {
            return print_help(command, parser);
        }
        if (!option->parse(optarg, option->target, error)) {
            return COMMAND_FAIL(error, "--%s: %s", option->name, error->message);
        }
    }
    if ((size_t)(argc - optind) > command->max_operands) {
        return COMMAND_FAIL(error, "unexpected \"%s\"; usage: seam %s %s",
                            argv[optind + command->max_operands], command->name, command->operands);
    }
    return command->run(argv + optind, error);
}

int command_run(const Command *command, int argc, char **argv, Error *error) {
    Parser parser = make_parser(command);
    const int status = parse_and_run(command, &parser, argc, argv, error);
    ARRAY_FREE(&parser.options);
    ARRAY_FREE(&parser.long_options);
    ARRAY_FREE(&parser.letters);
    return status;
}
