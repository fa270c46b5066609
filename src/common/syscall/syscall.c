#include "syscall/syscall.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>

static THREAD_LOCAL volatile char *dispatch_selector;
/* The walker thread has no thread-local variables of its own, and has ended before this is set. */
static atomic_bool uses_dispatch;

void sys_set_dispatch_selector(volatile char *selector) {
    dispatch_selector = selector;
    uses_dispatch = uses_dispatch || selector;
}

long sys_call(long number, const long arguments[6]) {
    volatile char *selector = uses_dispatch ? dispatch_selector : NULL;
    if (!selector || *selector != SYSCALL_DISPATCH_FILTER_BLOCK) {
        return arch_syscall(number, arguments);
    }
    *selector = SYSCALL_DISPATCH_FILTER_ALLOW;
    const long result = arch_syscall(number, arguments);
    *selector = SYSCALL_DISPATCH_FILTER_BLOCK;
    return result;
}

/* Out of memory, each probe would ask again, and the program would spend its time on refusals. */
void *sys_allocate(size_t size) {
    enum { PATIENCE = 16, REQUESTS_A_RETRY = 1024 };
    static THREAD_LOCAL uint64_t failures; /* in a row */
    const bool asks = failures < PATIENCE || failures % REQUESTS_A_RETRY == 0;
    void *memory = asks ? sys_map(size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)
                        : NULL;
    failures = memory ? 0 : failures + 1;
    return memory;
}
