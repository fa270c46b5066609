/* Names its threads through runtime.h. With an argument, it saves a profile of itself there. */
#include <pthread.h>
#include <seam/runtime.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "program.h"

static void *take_name_away(void *unused) {
    seam_thread_name("for a while");
    seam_thread_name(NULL);
    burn(20);
    return unused;
}

static void *take_long_name(void *unused) {
    char name[1000] = "";
    seam_thread_name(memset(name, 'x', sizeof name - 1));
    burn(20);
    return unused;
}

static void run_thread(void *(*routine)(void *)) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void run_family(void) {
    run_thread(take_name_away);
    run_thread(take_long_name);
    const pid_t child = fork();
    if (child == 0) {
        burn(20);
        _exit(0);
    }
    await_success(child);
}

int main(int argc, char **argv) {
    char kernel_name[16];
    if (argc > 1) {
        seam_start(NULL);
    }
    seam_thread_name("the dispatcher of all the work");
    burn(50);
    CHECK(prctl(PR_GET_NAME, kernel_name) == 0 && strcmp(kernel_name, "named") == 0);
    if (argc > 1) {
        return !seam_save(argv[1]);
    }
    run_family();
    return 0;
}
