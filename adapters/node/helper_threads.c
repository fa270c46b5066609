#include "helper_threads.h"

#include <fnmatch.h>

#include "kit/memory.h"

/* These are the names that Node.js 24 and its libuv give the same threads. */
static const struct {
    const char *routine;
    const char *name;
} helpers[] = {
    {"node::*PlatformWorkerThread*", "V8Worker"},
    {"node::*DelayedTaskScheduler::*", "DelayedTaskSchedulerWorker"},
    {"node::inspector::*StartIoThreadMain*", "SignalInspector"},
    {"worker", "libuv-worker"},
};

const char *node_name_helper_thread(const char *routine) {
    for (size_t i = 0; i < COUNT(helpers); i++) {
        if (fnmatch(helpers[i].routine, routine, 0) == 0) {
            return helpers[i].name;
        }
    }
    return NULL;
}
