#include "preload/environment.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#include "preload/preload.h"
#include "wire/wire.h"

#define PRELOAD "LD_PRELOAD"

enum { ADDED_ENTRIES = 2 };

static const char *value_of(const char *entry, const char *name) {
    if (entry[0] != name[0]) {
        return NULL;
    }
    const size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

const char *environment_find(char *const *environment, const char *name) {
    const char *last = NULL;
    for (; environment && *environment; environment++) {
        const char *value = value_of(*environment, name);
        last = value ? value : last;
    }
    return last;
}

static size_t count_entries(char *const *environment) {
    size_t count = 0;
    while (environment && environment[count]) {
        count++;
    }
    return count;
}

static bool is_ours(const char *entry) {
    const char *recording = value_of(entry, WIRE_VARIABLE);
    const char *preloads = value_of(entry, PRELOAD);
    return recording ? strcmp(recording, preload_recording()) == 0
                     : preloads && strstr(preloads, preload_library()) == preloads;
}

/* Returns the end of the copy, which it leaves open. */
static char **copy_programs_own(char **to, char *const *environment) {
    for (; environment && *environment; environment++) {
        if (!is_ours(*environment)) {
            *to++ = *environment;
        }
    }
    return to;
}

void environment_restore(void) {
    char **old_end = environ + count_entries(environ);
    char **end = copy_programs_own(environ, environ);
    const bool has_room_for_pair = old_end - end == ADDED_ENTRIES;
    memset(end, 0, (size_t)(old_end - end) * sizeof *end);
    /* Some runtimes expect the auxiliary vector right after the environment, so fill the gap. */
    if (has_room_for_pair) {
        end[1] = (char *)AT_IGNORE;
    }
}

size_t environment_room(char *const *environment) {
    const char *preloads = environment_find(environment, PRELOAD);
    const size_t text = sizeof WIRE_VARIABLE "=" + strlen(preload_recording()) +
                        sizeof PRELOAD "=:" + strlen(preload_library()) +
                        (preloads ? strlen(preloads) : 0);
    return count_entries(environment) + ADDED_ENTRIES + 1 + text / sizeof(char *) + 1;
}

/* A program can still have our entries, from /proc/self/environ. */
char *const *environment_for_child(char *const *environment, bool with_recorder, char **room) {
    const char *recording = environment_find(environment, WIRE_VARIABLE);
    if (recording && strcmp(recording, preload_recording()) != 0) {
        return environment; /* another `seam record` has taken over */
    }
    char **end = copy_programs_own(room, environment);
    *end = NULL;
    if (with_recorder) {
        const char *preloads = environment_find(environment, PRELOAD);
        preloads = preloads && strstr(preloads, preload_library()) == preloads
                       ? preloads + strlen(preload_library())
                       : preloads;
        end[0] = (char *)(end + ADDED_ENTRIES + 1);
        end[1] = stpcpy(stpcpy(end[0], WIRE_VARIABLE "="), preload_recording()) + 1;
        end[2] = NULL;
        char *others = stpcpy(stpcpy(stpcpy(end[1], PRELOAD "="), preload_library()), ":");
        stpcpy(others, preloads ? preloads + strspn(preloads, ":") : "");
    }
    return room;
}
