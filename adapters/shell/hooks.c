/* Counts calls. Neither shell has a hook for that, so each is entered through a call of libc. */
#include "hooks.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recognize.h"

static Shells *shells;

/* Counts a call that is made inside `depth` others. Any deeper ones have returned by now. */
static void count_call(SeamFunction function, size_t depth) {
    enum { DEEPEST = 1023 }; /* a call further in is counted as one at this depth */
    static SeamToken tokens[DEEPEST + 1];
    depth = depth < DEEPEST ? depth : DEEPEST;
    seam_leave(tokens[depth]);
    tokens[depth] = seam_enter(function, SEAM_WALKED);
    for (size_t deeper = depth + 1; deeper <= DEEPEST && tokens[deeper]; deeper++) {
        tokens[deeper] = 0;
    }
}

/* ---- bash ---- */

static Variable *(*refresh_funcname)(Variable *variable);

/* A call looks FUNCNAME up just after it has made its context, and before it raises funcnest. */
static Variable *notice_bash_call(Variable *variable) {
    const SeamFunction function = shell_bash_callee(&(BashVm){&own_memory, &shells->bash});
    if (function) {
        count_call(function, *shells->bash.funcnest);
    }
    return refresh_funcname ? refresh_funcname(variable) : variable;
}

/* bash calls getpgrp as it sets up its jobs, which comes right after its variables. */
static pid_t hook_funcname(void) {
    Variable *variable =
        (Variable *)shell_bash_variable(&(BashVm){&own_memory, &shells->bash}, "FUNCNAME");
    if (variable && variable->refresh != notice_bash_call) {
        refresh_funcname = variable->refresh;
        variable->refresh = notice_bash_call;
    }
    return getpgrp();
}

/* ---- zsh ---- */

typedef struct Wrapper Wrapper;
struct Wrapper {
    Wrapper *next;
    int flags;
    int (*run)(void *program, Wrapper *next, char *name); /* not zero: zsh is to go on with it */
    void *module;
};

static int (*add_wrapper)(void *module, Wrapper *wrapper);

static int notice_zsh_call(void *program, Wrapper *next, char *name) {
    (void)program, (void)next, (void)name;
    size_t depth = 0;
    const SeamFunction function = shell_zsh_callee(&(ZshVm){&own_memory, &shells->zsh}, &depth);
    if (function) {
        count_call(function, depth);
    }
    return 1;
}

/* zsh empties its list of wrappers as it sets itself up, and calls getrusage soon after. */
static int hook_wrappers(int who, struct rusage *usage) {
    static uintptr_t blank_module[16]; /* zsh only counts in it, and looks at its flags */
    static Wrapper wrapper = {.run = notice_zsh_call};
    if (!wrapper.module) {
        add_wrapper(blank_module, &wrapper);
    }
    return getrusage(who, usage);
}

void shell_hook(const SeamModule *module, void *context) {
    void *wrapper_adder = seam_module_symbol(module, "addwrapper");
    void *unused = NULL;
    if (wrapper_adder) {
        ((Shells *)context)->zsh.invocation = &program_invocation_name;
    }
    if (!seam_wants_calls()) {
        return;
    }
    shells = context;
    if (module->start == shells->bash.start) {
        seam_module_redirect(module, "getpgrp", (void *)hook_funcname, &unused);
    } else if (module->start == shells->zsh.start) {
        add_wrapper = wrapper_adder;
        seam_module_redirect(module, "getrusage", (void *)hook_wrappers, &unused);
    }
}
