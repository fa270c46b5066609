#include "top/screen.h"

#include <curses.h>
#include <signal.h>
#include <term.h>

#include "base/environment.h"
#include "base/memory.h"
#include "model/profile.h"
#include "table/terminal.h"

static const char *capability(const char *name) {
    const char *sequence = tigetstr(name);
    return sequence && !strstr(sequence, "$<") ? sequence : ""; /* only tputs knows delays */
}

bool screen_open(Screen *screen, Error *error) {
    int status = 0;
    *screen = (Screen){.terminal = fopen("/dev/tty", "r+e")};
    if (!screen->terminal) {
        return FAIL(error, "top needs a terminal; without one, use `seam record`");
    }
    const bool is_known = setupterm(NULL, fileno(screen->terminal), &status) == OK;
    if (is_known && tigetstr("cup")) {
        screen->undo = memory_format("%s%s%s%s", capability("sgr0"), capability("rmkx"),
                                     capability("cnorm"), capability("rmcup"));
    }
    if (is_known) {
        del_curterm(cur_term);
    }
    if (screen->undo) {
        return true;
    }
    screen_close(screen);
    return FAIL(error, "cannot draw on a terminal of type \"%s\"; set TERM, or use `seam record`",
                environment_or("TERM", ""));
}

/* The colours are the reports'. SGR numbers them from 30, and their bright forms from 90. */
static void define_colors(void) {
    enum { FIRST_BRIGHT = 90, PLAIN_COUNT = 8 };
    start_color();
    use_default_colors();
    for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
        const long code = strtol(terminal_layer_style(layer), NULL, 10);
        const long color =
            code % 10 + (code >= FIRST_BRIGHT && COLORS > PLAIN_COUNT ? PLAIN_COUNT : 0);
        init_pair((short)(layer + 1), (short)(color == COLOR_BLACK ? -1 : color), -1);
    }
}

bool screen_take(Screen *screen) {
    enum { ESCAPE_MILLISECONDS = 25 };
    struct termios modes;
    tcgetattr(fileno(screen->terminal), &modes);
    screen->curses = newterm(NULL, screen->terminal, screen->terminal);
    if (!screen->curses) {
        return false;
    }
    cbreak();
    noecho();
    screen->guard = guard_start(fileno(screen->terminal), screen->undo, &modes);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_MILLISECONDS);
    curs_set(0);
    if (terminal_open(screen->terminal).has_color) {
        define_colors();
    }
    return true;
}

void screen_give_back(Screen *screen) {
    static const int handled_by_curses[] = {SIGTSTP, SIGINT, SIGTERM, SIGWINCH};
    if (!screen->curses) {
        return;
    }
    endwin();
    watcher_stop(&screen->guard);
    for (size_t i = 0; i < COUNT_OF(handled_by_curses); i++) {
        signal(handled_by_curses[i], SIG_DFL);
    }
    delscreen(screen->curses);
}

void screen_close(Screen *screen) {
    fclose(screen->terminal);
    free(screen->undo);
}
