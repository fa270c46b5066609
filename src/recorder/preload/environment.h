/*
 * Two entries at the end of its environment carry the recording into a program: WIRE_VARIABLE, and
 * an LD_PRELOAD of the recorder and the program's own preloads. Of two LD_PRELOADs, ld.so obeys the
 * last.
 *
 * They are added only for an exec whose loader is known to take the recorder, which removes them as
 * it starts. So no program has them, and none can hand them on by an exec that Seam does not see.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The value of a variable's last entry, or NULL. Shells replace getenv with their own. */
const char *environment_find(char *const *environment, const char *name);

/* Takes our entries out of `environ`. Call it before the program runs. */
void environment_restore(void);

/* The room that environment_for_child needs, in pointers. */
size_t environment_room(char *const *environment);

/* The environment to give a child in place of `environment`. Safe after vfork. */
char *const *environment_for_child(char *const *environment, bool with_recorder, char **room);
