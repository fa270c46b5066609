#include "cli/command.h"

#include <getopt.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "cli/help.h"
#include "cli/suggestions.h"
#include "cli/values.h"

enum { FIRST_LONG_OPTION = 256 }; /* getopt_long's values for options that have no letter */

typedef struct Parser {
    Options options;
    ARRAY(struct option) long_options;
    Bytes letters;
} Parser;

void command_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING message = memory_vformat(format, arguments);
    va_end(arguments);
    OWNED_STRING escaped = text_escape(message, "");
    fprintf(stderr, "seam: %s\n", escaped);
}

Options command_options(const Command *command) {
    Options options = {0};
    for (size_t i = 0; i < COUNT_OF(command->options); i++) {
        for (const Option *option = command->options[i]; option && option->name; option++) {
            ARRAY_PUSH(&options, *option);
        }
    }
    ARRAY_PUSH(&options, (Option){.name = "help", .letter = 'h', .help = "show this help"});
    return options;
}

static const void *choices_row(const Choices *choices, size_t index) {
    return (const char *)choices->table + index * choices->row_size;
}

const char *choices_name(const Choices *choices, size_t index) {
    return *(const char *const *)choices_row(choices, index);
}

char *choices_list(const Choices *choices) {
    Bytes list = {0};
    for (size_t i = 0; choices_name(choices, i); i++) {
        bytes_format(&list, "%s%s", i ? ", " : "", choices_name(choices, i));
    }
    return list.items;
}

char *choices_describe(const Choices *choices, size_t index) {
    return choices->describe ? choices->describe(choices_row(choices, index)) : NULL;
}

char *term_describe(const void *term) {
    return memory_format("%s", ((const Term *)term)->help);
}

static void add_option(Parser *parser, const Option *option) {
    const int value =
        option->letter ? option->letter : FIRST_LONG_OPTION + (int)parser->long_options.count;
    ARRAY_PUSH(&parser->long_options,
               (struct option){option->name, option->argument ? required_argument : no_argument,
                               NULL, value});
    bytes_append(&parser->letters, &option->letter, option->letter != 0);
    bytes_append(&parser->letters, ":", option->letter && option->argument);
}

static Parser make_parser(const Command *command) {
    Parser parser = {.options = command_options(command)};
    bytes_append(&parser.letters, "+", command->max_operands == SIZE_MAX);
    bytes_append(&parser.letters, ":", 1);
    ARRAY_EACH(option, &parser.options)
        add_option(&parser, option);
    ARRAY_PUSH(&parser.long_options, (struct option){0});
    return parser;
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
    if (option && value == ':') {
        OWNED_STRING names = option->choices ? choices_list(option->choices) : NULL;
        return COMMAND_FAIL(error, "--%s needs a value: %s", option->name,
                            names ? names : option->argument);
    }
    if (option) {
        return COMMAND_FAIL(error, "--%s takes no value", option->name);
    }
    OWNED_STRING letter = memory_format("-%c", optopt);
    return suggest_for_option(command, optopt ? letter : word, error);
}

static bool store(const Option *option, const char *text, Error *error) {
    if (option->is_given) {
        *option->is_given = true;
    }
    return option->parse ? option->parse(text, option->target, error)
                         : parse_choice(text, option->choices, option->target, error);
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
        if (!option->target) {
            help_print_command(command);
            return EXIT_SUCCESS;
        }
        if (!store(option, optarg, error)) {
            return COMMAND_FAIL(error, "--%s: %s", option->name, error->message);
        }
    }
    if ((size_t)(argc - optind) > command->max_operands) {
        OWNED_STRING usage = help_usage(command, ", or ");
        return COMMAND_FAIL(error, "unexpected \"%s\"; usage: %s",
                            argv[optind + command->max_operands], usage);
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
