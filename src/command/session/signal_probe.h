/*
 * The kernel does not say whether a signal was sent to us or to our whole process group. The
 * witness is a third, idle member of the group: what it has had, the program has had too.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct Witness {
    pid_t pid; /* not positive if it could not be started; it then sees nothing */
    int socket;
} Witness;

/* It sees the signals that are blocked now. */
Witness witness_start(void);

/* Whether it has had this signal since it was last asked. */
bool witness_saw(const Witness *witness, int number);

/* It continues this process whenever it finds `pid` not stopped. A `pid` of zero ends that. */
void witness_watch(const Witness *witness, pid_t pid);

void witness_stop(Witness *witness);
