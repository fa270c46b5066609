#include <ctype.h>

#include "base/memory.h"
#include "cli/help.h"
#include "manual/manual.h"

/* One line of input for roff. `Quoted` words are bold, and a newline starts a paragraph. */
static void put_text(const char *text, FILE *stream) {
    bool is_bold = false;
    for (const char *next = text; *next; next++) {
        if (*next == '.' && (next == text || next[-1] == '\n')) {
            fputs("\\&", stream);
        }
        const char *const specials = "`\n-\\'~^";
        const char *const escapes[] = {
            is_bold ? "\\fR" : "\\fB", "\n.PP\n", "\\-", "\\e", "\\(aq", "\\(ti", "\\(ha"};
        const char *special = strchr(specials, *next);
        is_bold ^= *next == '`';
        if (special) {
            fputs(escapes[special - specials], stream);
        } else {
            fputc(*next, stream);
        }
    }
    fputc('\n', stream);
}

static void put_entry(const char *term, const char *help, FILE *stream) {
    OWNED_STRING bold = memory_format("`%s`", term);
    fputs(".TP\n", stream);
    put_text(bold, stream);
    put_text(help, stream);
}

static void put_upper(const char *text, FILE *stream) {
    for (; *text; text++) {
        fputc(toupper((unsigned char)*text), stream);
    }
}

void man_write_title(const Command *command, const char *date, FILE *stream) {
    const char *summary = command ? command->summary : SEAM_SUMMARY;
    OWNED_STRING name = memory_format("seam%s%s", command ? "-" : "", command ? command->name : "");
    fputs(".TH ", stream);
    put_upper(name, stream);
    /* A hyphen at the end of a line would look like part of an option. */
    fprintf(stream, " 1 %s \"Seam " SEAM_VERSION "\"\n.nh\n.ad l\n.SH NAME\n", date);
    OWNED_STRING line =
        memory_format("%s - %c%s", name, tolower((unsigned char)summary[0]), summary + 1);
    put_text(line, stream);
}

static void put_synopsis(const Command *command, FILE *stream) {
    OWNED_STRING forms = memory_format("%s", command->operands);
    fputs(".SH SYNOPSIS\n", stream);
    for (char *rest = forms; rest;) {
        OWNED_STRING line = memory_format("`seam %s` %s", command->name, strsep(&rest, "\n"));
        line[strlen(line) - !command->operands[0]] = '\0';
        put_text(line, stream);
        fputs(rest ? ".br\n" : "", stream);
    }
}

static void put_option(const Option *option, FILE *stream) {
    fputs(".TP\n", stream);
    if (option->letter) {
        fprintf(stream, "\\fB\\-%c\\fR, ", option->letter);
    }
    OWNED_STRING term = memory_format("`--%s`%s%s", option->name, option->argument ? " " : "",
                                      option->argument ? option->argument : "");
    put_text(term, stream);
    put_text(option->help, stream);
}

static void put_choices(const Choices *choices, FILE *stream) {
    fputs(".SH ", stream);
    put_upper(choices->title, stream);
    fputc('\n', stream);
    for (size_t i = 0; choices_name(choices, i); i++) {
        OWNED_STRING description = choices_describe(choices, i);
        put_entry(choices_name(choices, i), description, stream);
    }
}

void man_write_command(const Command *command, FILE *stream) {
    put_synopsis(command, stream);
    OWNED_STRING description =
        memory_format("%s.%s%s", command->summary, command->description ? "\n" : "",
                      command->description ? command->description : "");
    fputs(".SH DESCRIPTION\n", stream);
    put_text(description, stream);
    fputs(".SH OPTIONS\n", stream);
    Options options = command_options(command);
    ARRAY_EACH(option, &options)
        put_option(option, stream);
    ARRAY_EACH(option, &options) {
        if (option->choices && option->choices->title) {
            put_choices(option->choices, stream);
        }
    }
    ARRAY_FREE(&options);
    for (const Term *example = command->examples; example && example->name; example++) {
        fputs(example == command->examples ? ".SH EXAMPLES\n" : "", stream);
        put_entry(example->name, example->help, stream);
    }
    fputs(".SH SEE ALSO\n.BR seam (1)\n", stream);
}

void man_write_table(FILE *stream) {
    for (const Command *const *command = commands; *command; command++) {
        fprintf(stream, ".TP\n.BR seam\\-%s (1)\n", (*command)->name);
        put_text((*command)->summary, stream);
    }
}
