/* The functions that our wrappers stand in front of. */
#pragma once

#include <grp.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier) */
/* What _FORTIFY_SOURCE makes of longjmp. */
__attribute__((noreturn)) void __longjmp_chk(sigjmp_buf place, int value);

/* The hooks that -finstrument-functions calls. glibc has empty ones. */
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
/* NOLINTEND(bugprone-reserved-identifier) */

/* clang-format off */
#define NEXT_FUNCTIONS(X) \
    X(sigaction) X(sigaltstack) X(signal) X(sysv_signal) X(__longjmp_chk) X(syscall) X(prctl) \
    X(pthread_create) X(thrd_create) X(pthread_cancel) \
    X(execve) X(execvpe) X(execveat) X(fexecve) X(posix_spawn) X(posix_spawnp) X(fclose) \
    X(wait4) \
    X(setuid) X(seteuid) X(setreuid) X(setresuid) \
    X(setgid) X(setegid) X(setregid) X(setresgid) X(setgroups) X(unshare) X(setns) \
    X(__cyg_profile_func_enter) X(__cyg_profile_func_exit)

/* Our wrappers of these do libc's work by other calls. */
#define REPLACED_FUNCTIONS(X) \
    X(execv) X(execvp) X(system) X(popen) X(pclose) X(wait) X(wait3) X(waitpid)
/* clang-format on */

typedef struct NextFunctions {
#define DECLARE(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    NEXT_FUNCTIONS(DECLARE)
    /* Each is NULL unless a library other than libc defines it. That one must then be called. */
    struct {
        REPLACED_FUNCTIONS(DECLARE)
    } foreign;
#undef DECLARE
} NextFunctions;

/* Whether the process has this version of glibc or a later one. */
bool has_glibc(const char *version);

/*
 * What dlsym(RTLD_NEXT) finds, for a function of a module that came with the program. Before glibc
 * 2.34, dlsym calls calloc, which may be our wrapper, or a program's own that is not ready yet.
 */
void *next_function(const char *name);

/* The first call looks them all up, so that none is looked up in a handler or after vfork. */
const NextFunctions *next(void);

/* For a wrapper of one of the REPLACED_FUNCTIONS: calls the foreign one, or else gives `own`. */
#define FOREIGN_OR(own, name, ...) \
    (next()->foreign.name ? next()->foreign.name(__VA_ARGS__) : (own))
