/* What the walkers of bash and zsh share. */
#pragma once

#include "kit/memory.h"

/* `version` may be NULL. */
void shell_register(const SeamModule *module, const char *name, const char *version,
                    bool has_frames);

/* The value of one of the shell's variables, or zero. */
#define PEEK(memory, variable)                  \
    __extension__({                             \
        __typeof__(*(variable) + 0) peeked = 0; \
        READ(memory, variable, &peeked);        \
        peeked;                                 \
    })

enum { SHELL_NAME_SIZE = 256, SHELL_PATH_SIZE = 1024, SHELL_MAX_DEPTH = 100000 };

/* Both shells chain a bucket's entries by their first word, and have the key in the second. */
uintptr_t shell_find_entry(const SeamMemory *memory, uintptr_t bucket, const char *key);

/* With an empty `name` it is the file's own code. `source` is as in SeamFunctionInfo. */
SeamFunction shell_define(const char *name, const char *file, uint32_t line, SeamSource source);

/* The argument of -c. */
typedef struct ShellCommand {
    const char *title;
    const char *text; /* in the shell's memory; NULL if it has none */
} ShellCommand;

/* The function has the command's text if that defines it. An eval or the environment may have. */
SeamFunction shell_define_without_file(const SeamMemory *memory, ShellCommand command,
                                       const char *name, uint32_t line);

/* Adds the shell's own frame, for the command or the prompt. */
void shell_push_root(SeamWalk *walk, ShellCommand command, const char *name, int64_t line);

/* Adds a frame outside the others. A line that cannot be one becomes unknown. */
void shell_push(SeamWalk *walk, SeamFunction function, int64_t line);
