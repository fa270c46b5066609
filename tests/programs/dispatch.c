/* Turns on syscall user dispatch, as Wine does, and checks that only its own calls are caught. */
#include <dlfcn.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "arch/arch.h"
#include "program.h"

static volatile char selector;
static volatile sig_atomic_t caught;

OPAQUE static void work(void) {
    burn(200);
}

/* The clock is not at hand: the vDSO's system call would be caught. */
OPAQUE static void spin(void) {
    for (int i = 0; i < 200000000; i++) {
        sink = i;
    }
}

static void catch_call(int number) {
    (void)number;
    caught++;
    selector = SYSCALL_DISPATCH_FILTER_ALLOW;
}

static void run_foreign_code(const char *start, const char *end) {
    sigaction(SIGSYS, &(struct sigaction){.sa_handler = catch_call, .sa_flags = SA_ONSTACK}, NULL);
    CHECK(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, start, end - start, &selector) ==
          0);
    selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    spin();
    CHECK(caught == 0 && selector == SYSCALL_DISPATCH_FILTER_BLOCK);
    arch_syscall(SYS_getpid, (const long[6]){0});
    CHECK(caught == 1);
    CHECK(prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) == 0);
    work();
}

static void but_for_libc(char **argv) {
    (void)argv;
    struct dl_find_object libc;
    CHECK(_dl_find_object((void *)getppid, &libc) == 0);
    run_foreign_code(libc.dlfo_map_start, libc.dlfo_map_end);
}

static void everywhere(char **argv) {
    (void)argv;
    run_foreign_code(NULL, NULL);
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(but_for_libc), CASE(everywhere)};
    (void)argc;
    return RUN_CASE(cases, argv);
}
