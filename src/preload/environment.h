/*
 * Two variables carry the recording into child programs. A program that starts a child without
 * them has them put back; that child then removes them, and sees the environment it was given.
 */
#pragma once

#include <stddef.h>

/* The value of a variable, or NULL. Shells replace getenv with their own. */
const char *environment_find(char *const *environment, const char *name);

/* Takes out of `environ` what environment_for_child put in. */
void environment_restore(void);

/* The room that environment_for_child needs, in pointers. */
size_t environment_room(char *const *environment);

/* The environment to give a child in place of `environment`. Safe after vfork. */
char *const *environment_for_child(char *const *environment, char **room);
