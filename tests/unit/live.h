/* Starts the recorder in a test's or benchmark's own process, with nothing collecting. */
#pragma once

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#include "adapter_host/adapter_host.h"
#include "record/recorder.h"

/* A cmocka fixture. The period is so long that the timers take no sample. */
static inline int start_recorder(void **state) {
    (void)state;
    char path[] = "/tmp/seam-test-XXXXXX";
    const WireHeader header = {.magic = WIRE_MAGIC, .period = INT64_C(1) << 50, .lane_count = 8};
    const int fd = mkstemp(path);
    const bool is_started = write(fd, &header, sizeof header) > 0 &&
                            ftruncate(fd, 9 * WIRE_LANE_SIZE) == 0 && recorder_start(path);
    unlink(path);
    close(fd);
    return is_started ? 0 : -1;
}

/* Shows the adapters the module that holds `address`, as the preloaded library would. */
static inline void attach_adapters(void *address) {
    struct dl_find_object found;
    if (_dl_find_object(address, &found) != 0) {
        return;
    }
    const SeamModule module = {.size = sizeof module,
                               .path = found.dlfo_link_map->l_name,
                               .start = (uintptr_t)found.dlfo_map_start,
                               .end = (uintptr_t)found.dlfo_map_end};
    adapters_show_module(&module);
}
