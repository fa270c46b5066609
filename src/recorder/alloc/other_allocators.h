/* Allocations that go past the wrappers. */
#pragma once

#include <stdbool.h>

/* Whether the program itself defines malloc, which libc then calls too. */
bool program_has_own_malloc(void);
