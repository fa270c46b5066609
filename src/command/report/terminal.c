#include "report/terminal.h"

#include <string.h>
#include <sys/ioctl.h>

#include "base/memory.h"
#include "base/text.h"
#include "model/profile.h"

Style terminal_layer_style(uint32_t layer) {
    static const Style styles[LAYER_COUNT] = {
        [SEAM_LAYER_SCRIPT] = "32", [SEAM_LAYER_JIT] = "92",      [SEAM_LAYER_RUNTIME] = "36",
        [SEAM_LAYER_GC] = "35",     [SEAM_LAYER_COMPILER] = "33", [SEAM_LAYER_NATIVE] = "94",
        [SEAM_LAYER_KERNEL] = "31", [SEAM_LAYER_WAIT] = "90"};
    return styles[layer];
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

Terminal terminal_open(FILE *stream) {
    struct winsize size = {0};
    const bool is_terminal = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0;
    const long columns = strtol(variable("COLUMNS"), NULL, 10);
    const size_t width = columns > 0 ? (size_t)columns : size.ws_col;
    return (Terminal){.stream = stream,
                      .width = width ? width : SIZE_MAX,
                      .has_color = is_terminal && !variable("NO_COLOR")[0] &&
                                   strcmp(variable("TERM"), "dumb") != 0};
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
