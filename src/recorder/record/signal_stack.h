/*
 * Ticks run on an alternate stack of ours, because any stack of the program's may be a fiber's,
 * nearly full, or freed. The kernel knows only one alternate stack a thread, so it delivers the
 * program's SA_ONSTACK signals on ours too, and we move them to where they would have been.
 * Everything here is signal-safe, and acts on the calling thread.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { SIGNAL_STACK_SIZE = 256 << 10 }; /* a handler that we cannot move may use it too */

/*
 * Says that the program's handlers pass through signal_stack_move_frame. Until then, a stack of the
 * program's stays installed if ticks fit on it.
 */
void signal_stack_take_over(void);

/* `memory` holds SIGNAL_STACK_SIZE bytes, and must last until signal_stack_remove. */
void signal_stack_install(void *memory);
void signal_stack_remove(void);

/* Whether a tick can take a sample. Not so deep inside one of the program's own handlers. */
bool signal_stack_has_room(const ucontext_t *context);

/* sigaltstack as the program should see it. Returns zero or a negative errno. */
int signal_stack_change(const stack_t *wanted, stack_t *old);

/* Whether the caller runs on the program's alternate stack. */
bool signal_stack_is_in_use(void);

/*
 * Copies the frame of an SA_ONSTACK signal from our stack to where the kernel would have put it
 * without us. Returns by how many bytes, which is zero if it stays.
 */
intptr_t signal_stack_move_frame(char *frame, ucontext_t *context);
