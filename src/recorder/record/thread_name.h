/* The name that a runtime has given a thread. All of this is signal-safe. */
#pragma once

#include <stdbool.h>

#include "wire/wire.h"

typedef struct ThreadName {
    char text[WIRE_RUNTIME_NAME_SIZE];
    unsigned changes;
    bool is_unsent;
} ThreadName;

bool thread_name_differs(const ThreadName *name, const char *text);

/* These two need the thread's signals blocked. The second sends a change that was put off. */
void thread_name_change(ThreadName *name, WireId thread, const char *text);
void thread_name_send(ThreadName *name, WireId thread);
