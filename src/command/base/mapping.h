/*
 * A file's contents without a copy, of which only the part in use need take memory. One file at a
 * time can be mapped, by one thread.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"

/*
 * Gives false unless it is a regular file of at most `limit` bytes that can be mapped. A zero byte
 * follows the contents, which must not be changed or freed. If the file shrinks while it is read,
 * the process ends with a message.
 */
bool mapping_open(const char *path, size_t limit, Bytes *contents);
void mapping_close(void);

/* Frees the memory of all before `position`, if that is mapped. It can still be read. */
void mapping_release(const char *position);
