#include "session/collect.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "session/session.h"
#include "syscall/perf_timer.h"

int collect_open_idle_event(void) {
    struct perf_event_attr attributes = perf_timer_attributes(SECOND);
    attributes.disabled = 1;
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

int collect_try_perf(void) {
    const int fd = collect_open_idle_event();
    if (fd < 0) {
        return errno;
    }
    close(fd);
    return 0;
}

char *collect_find_library(const char *name, Error *error) {
    /* In the build directory, and then in an installed tree. */
    static const char *const places[] = {"", SEAM_RECORDER_INSTALL_DIR "/"};
    OWNED_STRING self = realpath("/proc/self/exe", NULL);
    if (!self) {
        error_format(error, "cannot find where Seam is installed: /proc/self/exe: %s",
                     strerror(errno));
        return NULL;
    }
    self[path_base(self) - self] = '\0';
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        OWNED_STRING place = memory_format("%s%s%s", self, places[i], name);
        char *path = realpath(place, NULL);
        if (path) {
            return path;
        }
    }
    error_format(error, "cannot find the recorder, %s%s%s", self, places[COUNT_OF(places) - 1],
                 name);
    return NULL;
}

char *collect_find_recorder(Error *error) {
    return collect_find_library(SEAM_RECORDER_NAME, error);
}

bool collect_profile(const CollectOptions *options, Profile *profile, Error *error) {
    Session *session = session_start(options, error);
    if (!session) {
        return false;
    }
    while (session_step(session)) {
    }
    session_finish(session, profile);
    return true;
}
