/* Hides the frames that only start a process or a thread. */
#pragma once

#include "naming/naming.h"

typedef enum StartupStage {
    STARTUP_IN_LIBC,    /* so far the stack has only libc's frames that call `main` or a routine */
    STARTUP_IN_RUNTIME, /* and then only a runtime's */
    STARTUP_OVER
} StartupStage;

/* How far one stack has got. Zeroed, it is at the root. */
typedef struct Startup {
    StackId base; /* the frame of its process's command, or zero */
    StartupStage stage;
} Startup;

/*
 * Call it before `next` is pushed on `stack`, and push it on the result. The frames so far are
 * hidden only when they prove to lead somewhere, so a stack that has nothing else keeps them.
 */
StackId startup_advance(Naming *naming, Startup *startup, StackId stack, const Location *next);
