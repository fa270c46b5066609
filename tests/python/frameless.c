/*
 * The tests copy this into memory of no file, as a JIT's output. It has no frame pointers or unwind
 * entries, and refers to nothing outside itself. `enter` comes first.
 */
#include <stdint.h>

typedef long Callback(long);

__attribute__((noinline)) static long spin(long rounds);
__attribute__((noinline)) static long relay(long rounds, Callback *callback);

long enter(long rounds, Callback *callback);

long enter(long rounds, Callback *callback) {
    volatile char *room = __builtin_alloca((uint64_t)rounds % 256 + 1);
    room[0] = 1;
    return relay(rounds, callback) + room[0];
}

/* Its frame is full of the return addresses of earlier calls, and it uses every kept register. */
static long relay(long rounds, Callback *callback) {
    volatile long unwritten[300];
    __asm__ volatile("xor %%ebp, %%ebp" ::: "rbx", "rbp", "r12", "r13", "r14");
    unwritten[150] = spin(rounds);
    return unwritten[150] + callback(rounds);
}

static long spin(long rounds) {
    volatile long state[4] = {1};
    for (long i = 0; i < rounds; i++) {
        state[i % 4] = state[0] * 31 + i;
    }
    return state[0];
}
