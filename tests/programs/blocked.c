/* Waits under frames of its own, and prints how many threads it then has. */
#include <dirent.h>
#include <sched.h>
#include <seam/runtime.h>
#include <ucontext.h>
#include <unistd.h>

#include "program.h"

static SeamFunction script;

static int count_threads(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/task");
    for (const struct dirent *entry; (entry = readdir(folder));) {
        count += entry->d_name[0] != '.';
    }
    closedir(folder);
    return count;
}

static OPAQUE void napping(void) {
    CHECK(usleep(300000) == 0);
    printf("%d\n", count_threads());
}

static OPAQUE void nested(void) {
    SEAM_SCOPE("inner");
    napping();
}

static void scopes(char **argv) {
    (void)argv;
    SEAM_SCOPE("outer");
    nested();
}

static void context(char **argv) {
    (void)argv;
    static char stack[1 << 16];
    ucontext_t first;
    ucontext_t second;
    CHECK(getcontext(&second) == 0);
    second.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    second.uc_link = &first;
    makecontext(&second, nested, 0);
    CHECK(swapcontext(&first, &second) == 0);
}

static SeamPosition locate(const void *line) {
    return (SeamPosition){*(const uint32_t *)line, SEAM_NO_OFFSET};
}

static void locator(char **argv) {
    (void)argv;
    static const uint32_t line = 7;
    const SeamToken token = seam_enter(script, 0);
    seam_watch(token, locate, &line);
    napping();
    seam_leave(token);
}

static void walk(SeamWalk *sample, void *unused) {
    (void)unused;
    seam_walk_push(sample, sample->native_count - 1, script, 7, SEAM_NO_OFFSET);
}

static void walker(char **argv) {
    (void)argv;
    seam_runtime_register(&(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo), .walk = walk});
    napping();
}

static void registers_often(char **argv) {
    enum { MORE_THAN_FIT = 20 };
    for (int i = 0; i < MORE_THAN_FIT; i++) {
        CHECK(seam_runtime_register(
            &(SeamRuntimeInfo){.size = sizeof(SeamRuntimeInfo), .walk = walk}));
    }
    walker(argv);
}

/* The kernel refuses CLONE_THREAD to a process that has two threads, and needs no privilege. */
static void pauses(char **argv) {
    walker(argv);
    CHECK(fflush(stdout) == 0 && unshare(CLONE_THREAD) == 0);
    burn(50);
    const pid_t child = fork();
    if (child == 0) {
        _exit(0);
    }
    CHECK(count_threads() == 1);
    await_success(child);
}

static void spawner(char **argv) {
    (void)argv;
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    const pid_t child = vfork();
    if (child == 0) {
        _exit(usleep(300000));
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    await_success(child);
}

int main(int argc, char **argv) {
    static const Case cases[] = {CASE(scopes), CASE(context), CASE(locator),        CASE(walker),
                                 CASE(pauses), CASE(spawner), CASE(registers_often)};
    (void)argc;
    script = seam_function_define(&(SeamFunctionInfo){
        .size = sizeof(SeamFunctionInfo), .name = "script", .file = "a.script", .line = 1});
    return RUN_CASE(cases, argv);
}
