/*
 * Records that stay in this process: all of them if no collector listens, and otherwise those that
 * the library needs for its own reports. Appending takes no lock, and is signal-safe.
 */
#pragma once

#include <stddef.h>

#include "wire/wire.h"

/* Returns `size` bytes to fill in, or NULL past 512 MiB. They never move. */
void *journal_begin(size_t size);
void journal_commit(void *body, WireType type);

/* Names a record in 32 bits, for seam_remember. */
uint32_t journal_handle(const void *body);
void *journal_body(uint32_t handle);

/* The next committed record, or NULL. Start with `*position` at zero. */
WireRecord *journal_next(size_t *position);
