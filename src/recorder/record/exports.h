/* Looks a symbol up in one module. dlsym would lock, call malloc, and disturb dlerror. */
#pragma once

#include <link.h>

/* The default version of a symbol that the module defines, or NULL. */
const ElfW(Sym) * exports_find(const struct link_map *map, const char *name);
