#include "record/thread_name.h"

#include <string.h>

#include "record/channel.h"

/*
 * Some servers rename a thread for each request, and the collector stores each record. After this
 * many changes, a name waits until the thread is next described.
 */
enum { PROMPT_CHANGES = 16 };

bool thread_name_differs(const ThreadName *name, const char *text) {
    return strncmp(name->text, text, sizeof name->text - 1) != 0;
}

void thread_name_change(ThreadName *name, WireId thread, const char *text) {
    *(char *)mempcpy(name->text, text, strnlen(text, sizeof name->text - 1)) = '\0';
    name->is_unsent = true;
    if (name->changes < PROMPT_CHANGES) {
        name->changes++;
        thread_name_send(name, thread);
    }
}

void thread_name_send(ThreadName *name, WireId thread) {
    if (name->is_unsent) {
        const WireThreadName wire = {.thread = thread, .id = channel_new_id()};
        const char *text = name->text;
        name->is_unsent = !channel_send(WIRE_THREAD_NAME, &wire, sizeof wire, &text, 1);
    }
}
