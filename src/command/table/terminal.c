#include "table/terminal.h"

#include <string.h>
#include <sys/ioctl.h>

#include "base/environment.h"
#include "base/memory.h"
#include "base/shell_words.h"
#include "base/text.h"
#include "model/profile.h"

Style terminal_layer_style(uint32_t layer) {
    static const Style styles[LAYER_COUNT] = {
        [SEAM_LAYER_SCRIPT] = "32", [SEAM_LAYER_JIT] = "92",      [SEAM_LAYER_RUNTIME] = "36",
        [SEAM_LAYER_GC] = "35",     [SEAM_LAYER_COMPILER] = "33", [SEAM_LAYER_NATIVE] = "94",
        [SEAM_LAYER_KERNEL] = "31", [SEAM_LAYER_WAIT] = "90"};
    return styles[layer];
}

Terminal terminal_open(FILE *stream) {
    struct winsize size = {0};
    const bool is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0;
    const long columns = strtol(environment_or("COLUMNS", ""), NULL, 10);
    const size_t width = columns > 0 ? (size_t)columns : size.ws_col;
    return (Terminal){.stream = stream,
                      .width = width ? width : SIZE_MAX,
                      .has_color = is_terminal && !environment_or("NO_COLOR", "")[0] &&
                                   strcmp(environment_or("TERM", ""), "dumb") != 0};
}

void terminal_write(const Terminal *terminal, Style style, const char *escaped) {
    if (style && terminal->has_color && escaped[0]) {
        fprintf(terminal->stream, "\033[%sm%s\033[0m", style, escaped);
    } else {
        fputs(escaped, terminal->stream);
    }
}

void terminal_line(const Terminal *terminal, Style style, const char *text) {
    OWNED_STRING fitted = text_fit(text, terminal->width, CUT_END);
    terminal_write(terminal, style, fitted);
    fputc('\n', terminal->stream);
}

void terminal_say(const Terminal *terminal, Style style, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED_STRING text = memory_vformat(format, arguments);
    va_end(arguments);

    char *line = text;
    size_t used = 0;
    for (char *rest = text; rest;) {
        char *word = strsep(&rest, " ");
        const size_t width = text_width(word);
        if (word > line && used + 1 + width > terminal->width) {
            terminal_line(terminal, style, line);
            line = word;
        }
        used = word > line ? used + 1 + width : width;
        if (word > line) {
            word[-1] = ' ';
        }
    }
    terminal_line(terminal, style, line);
}

/* Writes and empties a line that another will continue. */
static void continue_line(const Terminal *terminal, Style style, Bytes *line, const char *ending) {
    bytes_append_text(line, ending);
    terminal_line(terminal, style, line->items);
    line->count = 0;
    bytes_append_text(line, "");
}

/* A word that no line can hold is broken between letters, with its quotes closed and opened again.
 */
static void append_word(const Terminal *terminal, Style style, Bytes *line, const char *word) {
    enum { ENDING = sizeof "'\\" - 1, LONGEST_LETTER = 4 };
    bool is_quoted = false;
    for (const char *at = word; *at; at++) {
        const bool starts_letter =
            (*at & 0xc0) != 0x80 && (at == word || is_quoted || at[-1] != '\\');
        if (starts_letter && terminal->width != SIZE_MAX &&
            text_width(line->items) + ENDING + LONGEST_LETTER > terminal->width &&
            text_width(line->items) + text_width(at) + ENDING > terminal->width) {
            continue_line(terminal, style, line, is_quoted ? "'\\" : "\\");
            bytes_append(line, "'", is_quoted);
        }
        is_quoted ^= *at == '\'' && (is_quoted || at == word || at[-1] != '\\');
        bytes_append(line, at, 1);
    }
}

void terminal_command(const Terminal *terminal, Style style, const char *command) {
    static const char indent[] = "   ";
    Bytes line = {0};
    bytes_append_text(&line, indent);
    while (*command) {
        OWNED_STRING word = memory_format("%.*s", (int)shell_words_first_length(command), command);
        if (line.count > strlen(indent) && terminal->width != SIZE_MAX &&
            text_width(line.items) + text_width(word) + sizeof " \\" > terminal->width) {
            continue_line(terminal, style, &line, " \\");
            bytes_append_text(&line, indent);
        }
        bytes_append_text(&line, " ");
        append_word(terminal, style, &line, word);
        command += strlen(word) + (command[strlen(word)] == ' ');
    }
    terminal_line(terminal, style, line.items);
    ARRAY_FREE(&line);
}
