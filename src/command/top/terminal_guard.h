/* A process that puts the terminal right if this one dies, even by SIGKILL. */
#pragma once

#include <sys/types.h>
#include <termios.h>

typedef struct Guard {
    pid_t pid; /* zero if there is none */
    int pipe;
} Guard;

/*
 * It would write `undo`. With `modes` it would also set those, if nobody has changed ours by then.
 */
Guard guard_start(int terminal, const char *undo, const struct termios *modes);

/* Ends it, and leaves the terminal alone. */
void guard_stop(Guard *guard);
