/* Runs each file in an s7 of its own, on a thread of its own. `(hold)` waits for input. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "seam_s7.h"

static pthread_barrier_t all_held;

static s7_pointer hold(s7_scheme *scheme, s7_pointer arguments) {
    (void)arguments;
    pthread_barrier_wait(&all_held);
    getchar();
    return s7_f(scheme);
}

static void *run(void *file) {
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&starting);
    s7_scheme *scheme = s7_init();
    pthread_mutex_unlock(&starting);
    seam_s7_attach(scheme);
    s7_define_function(scheme, "hold", hold, 0, 0, false, NULL);
    s7_load(scheme, file);
    return NULL;
}

int main(int count, char **arguments) {
    pthread_barrier_init(&all_held, NULL, (unsigned)count);
    for (int i = 1; i < count; i++) {
        pthread_create(&(pthread_t){0}, NULL, run, arguments[i]);
    }
    pthread_barrier_wait(&all_held);
    puts("ready");
    fflush(stdout);
    return pause();
}
