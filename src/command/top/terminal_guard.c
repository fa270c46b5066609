#include "top/terminal_guard.h"

#include <stdio.h>

typedef struct Repair {
    int terminal;
    const char *undo;
    const struct termios *modes;
    tcflag_t our_flags;
} Repair;

static void repair_terminal(const void *context) {
    const Repair *repair = context;
    struct termios now;
    dprintf(repair->terminal, "%s", repair->undo);
    if (repair->modes && tcgetattr(repair->terminal, &now) == 0 &&
        now.c_lflag == repair->our_flags) {
        tcsetattr(repair->terminal, TCSANOW, repair->modes);
    }
}

Watcher guard_start(int terminal, const char *undo, const struct termios *modes) {
    struct termios ours;
    if (tcgetattr(terminal, &ours) != 0) {
        return (Watcher){0};
    }
    return watcher_start("terminal guard", repair_terminal,
                         &(Repair){terminal, undo, modes, ours.c_lflag});
}
