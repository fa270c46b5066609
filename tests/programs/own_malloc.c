/* Replaces malloc with one that crashes when it is called from anywhere but pthread_create. */
#include <pthread.h>
#include <unistd.h>

#include "program.h"

#define PUBLIC __attribute__((visibility("default")))

static _Thread_local int is_allowed;

PUBLIC void *calloc(size_t count, size_t size) {
    static _Alignas(16) char heap[1 << 16];
    static size_t used;
    if (!is_allowed) {
        abort();
    }
    used += (count * size + 15) / 16 * 16;
    return heap + sizeof heap - used;
}

PUBLIC void *malloc(size_t size) {
    return calloc(1, size);
}

PUBLIC void free(void *block) {
    (void)block;
}

OPAQUE static void *work(void *unused) {
    burn(100);
    return unused;
}

int main(void) {
    pthread_t thread;
    is_allowed = 1;
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    is_allowed = 0;
    pthread_join(thread, NULL);
    const pid_t child = fork();
    if (child == 0) {
        work(NULL);
    } else {
        await_success(child);
    }
    return 0;
}
