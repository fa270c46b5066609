/* Finds the other files that a binary's debug information may be in. Each is checked to be its. */
#pragma once

#include "symbolize/elf_file.h"

bool debug_search_has_dwarf(const ElfFile *file);

/* The path that `name` has beside the file at `path`, with links followed. The caller frees it. */
char *debug_search_beside(const char *path, const char *name);

typedef struct DebugSearch {
    ElfFile file;        /* closed if none was found */
    char *path;          /* the caller frees it */
    bool has_seen_stale; /* one of the right name was from another build */
} DebugSearch;

/* By build id and .gnu_debuglink, and last from a server, if DEBUGINFOD_URLS is set. */
DebugSearch debug_search_separate(const ElfFile *binary, const char *path);

/*
 * The file that dwz has moved shared entries to, which .gnu_debugaltlink or .debug_sup names.
 * Returns false if there should be one and it is not found.
 */
bool debug_search_supplement(const ElfFile *debug, const char *path, ElfFile *supplement);
