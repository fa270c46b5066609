/* A process that puts the terminal right if this one dies, even by SIGKILL. */
#pragma once

#include <termios.h>

#include "system/watcher.h"

/*
 * It would write `undo`. With `modes` it would also set those, if nobody has changed ours by then.
 */
Watcher guard_start(int terminal, const char *undo, const struct termios *modes);
