/* Starts the recorder as early as possible, and shows each module to the adapters as it loads. */
#include <errno.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "adapter_host/adapter_host.h"
#include "preload/environment.h"
#include "preload/opens.h"
#include "preload/preload.h"
#include "preload/real_functions.h"
#include "record/channel.h"
#include "record/modules.h"
#include "record/process.h"
#include "record/recorder.h"
#include "scopes/control.h"
#include "walk/headers.h"

static bool was_tried;
static bool is_running;
static char recording[NAME_MAX];
static const char *library;

bool preload_start(void) {
    /* libc sets `environ` when it is ready itself. No second thread exists before then. */
    if (was_tried || !environ) {
        return is_running;
    }
    was_tried = true;
    const int saved_errno = errno;
    const char *path = environment_find(environ, WIRE_VARIABLE);
    SeamModule self = {.size = sizeof self};
    next();
    if (path && strlen(path) < sizeof recording && seam_module_find(recording, &self)) {
        stpcpy(recording, path);
        library = self.path;
        environment_restore();
        modules_claim_own();
        is_running = !adapters_refuse_recorder() && recorder_start(recording);
        if (is_running) {
            control_join_recording();
        }
    }
    errno = saved_errno;
    return is_running;
}

const char *preload_recording(void) {
    return recording;
}

const char *preload_library(void) {
    return library;
}

/* Where its segments lie far apart, as they do on AArch64, libc tells of only one of them. */
static void describe_program(SeamModule *module) {
    static const SeamMemory own = {.read = arch_guarded_read};
    UnwindModule extent = {0};
    module->path = modules_program_path();
    if (headers_read(&own, modules_program_start(), &(WireModule){0}, &extent)) {
        module->start = extent.start;
        module->end = extent.end;
    }
}

/* Every process has libc and its loader, and neither holds a runtime. */
static bool is_of_glibc(const SeamModule *module) {
    const uintptr_t libc = (uintptr_t)gnu_get_libc_version();
    return (libc >= module->start && libc < module->end) || module->start == _r_debug.r_ldbase;
}

static void notice_module(const void *address) {
    SeamModule module = {.size = sizeof module};
    if (!seam_module_find(address, &module) || module.start == getauxval(AT_SYSINFO_EHDR) ||
        module.path == library) {
        return;
    }
    /*
     * The collector must open such a file before the program deletes it or changes directory. Most
     * of a shell's commands are never sampled, and are spared that.
     */
    const bool is_program = module.path[0] == '\0';
    if (!modules_is_permanent(address)) {
        modules_note_load(address);
    } else if (is_program ? !channel_header()->wants_wall : module.path[0] != '/') {
        modules_locate_function((uintptr_t)address);
    }
    if (is_program) {
        describe_program(&module);
    } else if (is_of_glibc(&module)) {
        return;
    }
    const int saved_errno = errno;
    adapters_show_module(&module);
    opens_watch(&module);
    errno = saved_errno;
}

static void notice_first_modules(const void *first) {
    for (const struct link_map *map = first; map; map = map->l_next) {
        notice_module(map->l_ld);
    }
}

/*
 * The _init of every module that a compiler has linked calls this hook of gprof's, if anything
 * defines it. So we run before any constructor and after each dlopen, without wrapping dlopen,
 * which finds libraries by who called it.
 */
WRAPPER void module_initialized(void) __asm__("__gmon_start__");
static bool has_shown_first_modules;

void module_initialized(void) {
    if (preload_start() && has_shown_first_modules &&
        !modules_is_permanent(__builtin_return_address(0))) {
        thread_run_unsampled(notice_module, __builtin_return_address(0));
    }
}

/* glibc gives a constructor the arguments of main. */
__attribute__((constructor)) static void start(int argc, char **argv) {
    (void)argc;
    if (!preload_start()) {
        return;
    }
    process_note_arguments(argv, 0);
    thread_run_unsampled(notice_first_modules, _r_debug.r_map);
    has_shown_first_modules = true;
}

__attribute__((destructor)) static void finish(void) {
    thread_settle(false);
}

static _Noreturn void exit_now(int status) {
    control_hand_over();
    thread_settle(false);
    for (;;) {
        SYSCALL(exit_group, status);
    }
}

WRAPPER void _exit(int status) {
    exit_now(status);
}

WRAPPER void _Exit(int status) {
    exit_now(status);
}

/* A copy of libseam in the program finds us by this name, and passes its calls on to ours. */
WRAPPER const int seam_preloaded_ = 1;

/* AddressSanitizer otherwise refuses to run in a program that has another library preloaded. */
WRAPPER const char *asan_default_options(void) __asm__("__asan_default_options");

const char *asan_default_options(void) {
    return "verify_asan_link_order=0";
}
