/* The terminal that the program has while ours is taken, and what it has written there. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "base/array.h"
#include "base/error.h"

typedef struct Console {
    int ours;
    int programs; /* the other end of the pseudo-terminal */
    pthread_t reader;
    bool has_reader;
    int stop;             /* an eventfd that ends the reader */
    pthread_mutex_t lock; /* guards the rest */
    Bytes output;
    size_t dropped; /* bytes before those */
} Console;

/* It gets the modes and size of `terminal`. */
bool console_open(Console *console, int terminal, Error *error);

/* Starts a thread that reads, so that the program never waits for the screen. */
void console_listen(Console *console);

void console_resize(const Console *console, int terminal);

/* Returns false if the program has too much unread input. */
bool console_type(const Console *console, char key);

/* How much has been written so far. */
size_t console_size(Console *console);

/* The last lines of the first `size` bytes, the newest first, without control sequences. */
Strings console_tail(Console *console, size_t size, size_t count);

/* Writes the output to `terminal`, as it was. */
void console_close(Console *console, FILE *terminal);
