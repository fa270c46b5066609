#include "top/status_line.h"

#include <signal.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "model/numbers.h"
#include "table/terminal.h"

#define QUIET_TIME SECOND
#define DRAW_INTERVAL (500 * MILLISECOND)

/* Sequences of the VT100. Setting the scrolling region moves the cursor, so that is saved. */
#define SAVE "\0337"
#define RESTORE "\0338"
#define WHOLE_REGION "\033[r"
#define LAST_ROW "\033[9999;1H"
#define ERASE_ROW "\033[m\033[2K"
#define ERASE_BELOW "\033[J"
#define MAKE_ROOM "\033D\033[A" /* down and up, which scrolls only from the last row */
#define REMOVE SAVE WHOLE_REGION LAST_ROW ERASE_ROW RESTORE

StatusLine status_line_open(void) {
    const char *type = getenv("TERM");
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    return (StatusLine){.is_wanted = isatty(STDERR_FILENO) && type && strcmp(type, "dumb") != 0,
                        .writes = -1,
                        .start = now,
                        .next_draw = now + QUIET_TIME / 2,
                        .time = now};
}

static bool has_been_written(const StatusLine *line) {
    struct inotify_event events[16];
    return read(line->writes, events, sizeof events) > 0;
}

/* A program that edits lines or fills the screen, such as a pager, leaves canonical mode. */
static bool is_terminal_free(void) {
    struct termios modes;
    return tcgetpgrp(STDERR_FILENO) == getpgrp() && tcgetattr(STDERR_FILENO, &modes) == 0 &&
           (modes.c_lflag & ICANON);
}

/* While the line is there, Ctrl-Z has to wait for it to go. */
static void hold_stops(StatusLine *line) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTSTP);
    sigprocmask(SIG_BLOCK, &stop, &line->mask);
}

static bool is_stop_pending(const Session *session) {
    sigset_t pending;
    return session_is_stopping(session) ||
           (sigpending(&pending) == 0 && sigismember(&pending, SIGTSTP));
}

static void hide(StatusLine *line, bool is_resized) {
    if (line->is_shown) {
        fputs(is_resized ? SAVE WHOLE_REGION RESTORE ERASE_BELOW : REMOVE, stderr);
        line->is_shown = false;
        watcher_stop(&line->guard);
        sigprocmask(SIG_SETMASK, &line->mask, NULL);
    }
}

static char *describe(StatusLine *line, Session *session, int64_t now) {
    const Period period = session_period(session);
    const bool is_same = period.start == line->period.start || !line->period.start;
    const double load = is_same
                            ? fraction_of(period.cpu_time - line->period.cpu_time, now - line->time)
                            : fraction_of(period.cpu_time, now - period.start);
    line->period = period;
    line->time = now;
    return memory_format("seam: recording for %s, %s sample%s, CPU %.0f%%",
                         number_time((now - line->start) / SECOND * SECOND).text,
                         number_count(period.samples).text, plural(period.samples), 100 * load);
}

static void draw(StatusLine *line, Session *session, int64_t now) {
    OWNED_STRING text = describe(line, session, now);
    OWNED_STRING fitted = text_fit(text, line->size.ws_col - 1, CUT_END);
    if (!line->is_shown) {
        hold_stops(line);
        line->guard = guard_start(STDERR_FILENO, REMOVE, NULL);
    }
    /* It is one write, so that none of the program's can come between its parts. */
    dprintf(STDERR_FILENO, "%s" SAVE "\033[1;%dr" LAST_ROW ERASE_ROW "%s%s" RESTORE,
            line->is_shown ? "" : MAKE_ROOM, line->size.ws_row - 1,
            terminal_open(stderr).has_color ? "\033[" STYLE_FAINT "m" : "", fitted);
    has_been_written(line);
    line->is_shown = true;
}

void status_line_step(StatusLine *line, Session *session) {
    enum { FEWEST_ROWS = 3, FEWEST_COLUMNS = 10 };
    const int64_t now = clock_now(CLOCK_MONOTONIC);
    if (!line->is_wanted || (!line->is_shown && now < line->next_draw)) {
        return;
    }
    /* Closing a watch takes the kernel some milliseconds, which a short run is spared. */
    if (line->writes < 0) {
        line->writes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
        line->is_wanted = inotify_add_watch(line->writes, "/proc/self/fd/2", IN_MODIFY) >= 0;
        line->next_draw = now + QUIET_TIME;
        return;
    }
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    const bool is_resized = size.ws_row != line->size.ws_row || size.ws_col != line->size.ws_col;
    line->size = size;
    if (has_been_written(line) || !is_terminal_free() || is_stop_pending(session) ||
        (is_resized && line->is_shown) || size.ws_row < FEWEST_ROWS ||
        size.ws_col < FEWEST_COLUMNS) {
        hide(line, is_resized);
        has_been_written(line);
        line->next_draw = clock_now(CLOCK_MONOTONIC) + QUIET_TIME;
    } else if (now >= line->next_draw) {
        draw(line, session, now);
        line->next_draw = now + DRAW_INTERVAL;
    }
}

void status_line_close(StatusLine *line) {
    hide(line, false);
    if (line->is_wanted && line->writes >= 0) {
        close(line->writes);
    }
}
