#include "remote/script_loads.h"

#include <limits.h>

#include "base/file.h"
#include "base/memory.h"

static void read_path(const SeamMemory *memory, uintptr_t address, char path[PATH_MAX]) {
    size_t length = 0;
    while (length < PATH_MAX - 1 && memory->read(memory, address + length, &path[length], 1) &&
           path[length]) {
        length++;
    }
    path[length] = '\0';
}

void remote_loads_send(Capture *capture, LoadTable table, const SeamFunctionInfo *info,
                       SeamFunction function) {
    WireLoads wire = {.function = function};
    uintptr_t addresses[WIRE_MAX_LOADS];
    char directories[WIRE_MAX_LOADS][PATH_MAX];
    const char *strings[1 + WIRE_MAX_LOADS] = {info->file};
    if (!load_table_list(table, info, &wire, addresses)) {
        return;
    }
    for (size_t i = 0; i < wire.count; i++) {
        read_path(table.memory, addresses[i], directories[i]);
        strings[1 + i] = directories[i];
    }
    capture_send(capture, WIRE_LOADS, &wire, sizeof wire, strings, COUNT_OF(strings));
}

char *remote_first_directory(pid_t pid, Root root) {
    static const char name[] = "PWD=";
    OWNED_STRING path = memory_format("/proc/%d/environ", pid);
    Bytes environment = {0};
    char *directory = NULL;
    Error ignored; /* the present directory is then the only one to try */
    file_read(path, SIZE_MAX, &environment, &ignored);
    for (size_t at = 0; at < environment.count && !directory;
         at += strlen(environment.items + at) + 1) {
        if (strncmp(environment.items + at, name, strlen(name)) == 0) {
            const char *value = environment.items + at + strlen(name);
            directory = root ? memory_format("%s", value) : realpath(value, NULL);
        }
    }
    ARRAY_FREE(&environment);
    return directory;
}
