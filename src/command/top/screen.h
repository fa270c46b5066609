/* Our terminal, while curses has it. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "top/terminal_guard.h"

typedef struct Screen {
    FILE *terminal; /* the controlling one, wherever the standard streams lead */
    char *undo;
    struct screen *curses;
    Watcher guard;
} Screen;

/* Finds out whether there is a terminal that will do, and changes nothing. */
bool screen_open(Screen *screen, Error *error);

/* Returns false if curses cannot start after all. A layer's colour pair is its number plus one. */
bool screen_take(Screen *screen);
void screen_give_back(Screen *screen);

void screen_close(Screen *screen);
