/* Lets Ctrl-C or SIGTERM ask long work to end early with what it has, instead of killing it. */
#pragma once

#include <stdbool.h>

/*
 * The calling thread gets the two signals from now on, unless they are ignored. Those of the first
 * tenth of a second do not count: they may be repeats of the one that ended the work before.
 */
void interruption_listen(void);

/* Gives the signals their earlier actions. It does nothing if nobody is listening. */
void interruption_stop(void);

/* Once true, it stays so. Any thread may ask. */
bool interruption_has_come(void);
