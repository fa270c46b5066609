/* zsh keeps its stack in the list `funcstack`, innermost first. */
#pragma once

#include "frames.h"

/* clang-format off */
#define ZSH_GLOBALS(X) \
    X(uintptr_t, funcstack) X(int64_t, lineno) X(char *, posixzero) X(uintptr_t, realparamtab) \
    X(char, execlist) X(char, doshfunc)
/* clang-format on */

typedef struct Zsh {
#define DECLARE(Type, name) Type const volatile *name; /* NOLINT(bugprone-macro-parentheses) */
    ZSH_GLOBALS(DECLARE)
#undef DECLARE
    char *const *invocation; /* libc's program_invocation_name, once that has been found */
    uintptr_t start;         /* of its module */
    uintptr_t end;
    enum { VERSION_UNREAD, VERSION_KNOWN, VERSION_UNKNOWN } version;
} Zsh;

/* A zsh, and the means to read it. */
typedef struct ZshVm {
    const SeamMemory *memory;
    Zsh *zsh;
} ZshVm;

/* Returns false if the module is not zsh. */
bool shell_zsh_recognize(Zsh *zsh, const SeamModule *module);

void shell_zsh_walk(Zsh *zsh, SeamWalk *walk);

/* The function of the innermost call, or zero. `depth` gets the number of functions around it. */
SeamFunction shell_zsh_callee(const ZshVm *vm, size_t *depth);
