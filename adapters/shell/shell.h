/* bash and zsh, which export their variables for loadable modules, and so can be read. */
#pragma once

#include "kit/memory.h"
#include "kit/modules.h"

#define SHELL_ADAPTER_NAME "shell"

/* The releases whose sources the layouts have been checked against. */
#define BASH_RELEASES "5.1 to 5.3"
#define ZSH_RELEASES "5.8 and 5.9"

#define SHELLS_WITHOUT_FRAMES "dash", "ash", "ksh", "ksh93", "mksh", "posh", "yash"

void shell_adapter_attach(const SeamModule *module);

/* From outside, each process has one of these. It is a walker's context; in the program, NULL. */
typedef struct ShellProcess {
    char *const *invocation; /* libc's program_invocation_name, once that has been seen */
    uintptr_t found[24];     /* a copy of what bash.c or zsh.c knows */
} ShellProcess;

/* Between these two, a file's own struct is that of a process outside, if there is one. */
#define SHELL_LOAD(own, process)                                                 \
    _Static_assert(sizeof(own) <= sizeof(ShellProcess){0}.found, "it must fit"); \
    (void)((process) && memcpy(&(own), ((ShellProcess *)(process))->found, sizeof(own)))
#define SHELL_STORE(own, process) \
    (void)((process) && memcpy(((ShellProcess *)(process))->found, &(own), sizeof(own)))

/* Registers the module's shell, if it has one. */
void shell_recognize(const SeamModule *module, ShellProcess *process);

/* Each returns false if the module is not that shell. */
bool bash_recognize(const SeamModule *module, ShellProcess *process);
bool zsh_recognize(const SeamModule *module, ShellProcess *process);

extern const SeamRemoteWalker bash_remote_walker;
extern const SeamRemoteWalker zsh_remote_walker;

/* Each does nothing unless the module is that shell, and has been recognized. */
void bash_count_calls(const SeamModule *module);
void zsh_count_calls(const SeamModule *module);

/* `version` and `walk` may be NULL. `state` is for the remote walker of that name. */
void shell_register(const SeamModule *module, const char *name, const char *version,
                    SeamWalker *walk, ShellProcess *process, const void *state);

/* ---- What the two walkers share ---- */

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

/* Counts a call that is made inside `depth` others. Any deeper ones have returned by now. */
void shell_count_call(SeamFunction function, size_t depth);
