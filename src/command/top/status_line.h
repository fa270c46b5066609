/*
 * One line on the terminal's last row, while the program writes nothing there. That row is taken
 * out of the scrolling region meanwhile, so the program's next output can never run into it.
 */
#pragma once

#include <signal.h>
#include <sys/ioctl.h>

#include "session/session.h"
#include "top/terminal_guard.h"

/* Zeroed, it shows nothing. */
typedef struct StatusLine {
    bool is_wanted;
    int writes; /* inotify's descriptor, once the run has lasted a while */
    int64_t start;
    int64_t next_draw;
    bool is_shown;
    struct winsize size;
    Watcher guard;
    sigset_t mask; /* as it was before the line was shown */
    /* At the last draw. */
    Period period;
    int64_t time;
} StatusLine;

/* It is for standard error, if that is a terminal that can do this. */
StatusLine status_line_open(void);

/* Call it after each step of the session. */
void status_line_step(StatusLine *line, Session *session);

void status_line_close(StatusLine *line);
