#include "cli/period_name.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

char *period_name(const char *output, int64_t start) {
    const char *extension = strrchr(path_base(output), '.');
    const size_t stem = strlen(output) - (extension ? strlen(extension) : 0);
    char stamp[sizeof "20000101T000000"];
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%S", gmtime(&(time_t){start / SECOND}));
    return memory_format("%.*s-%s.%03dZ%s", (int)stem, output, stamp,
                         (int)(start % SECOND / MILLISECOND), extension ? extension : "");
}
