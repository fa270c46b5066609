#include "capture/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <seam/runtime.h>
#include <string.h>

#include "base/span.h"

/* Reads a number and the blanks after it. */
static bool read_number(char **text, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, 16);
    const bool is_number =
        isxdigit((unsigned char)**text) && !errno && isblank((unsigned char)*end);
    *text = end + strspn(end, " \t");
    return is_number;
}

static bool read_line(char *line, RawCode *code) {
    uint64_t length = 0;
    if (!read_number(&line, &code->start) || !read_number(&line, &length) || length > UINT32_MAX) {
        return false;
    }
    code->length = length;
    code->name = line;
    return line[0] != '\0';
}

bool perf_map_read(Bytes *contents, const MapGrowths *growths, CodeLog *log, CodeEvents *events,
                   Error *error) {
    const char *const end = contents->items + contents->count;
    size_t growth = 0;
    size_t number = 1;
    size_t malformed_line = 0;
    char *line = (char *)text_of(contents).start;
    for (char *next = NULL; (next = memchr(line, '\n', (size_t)(end - line)));
         line = next + 1, number++) {
        while (growth + 1 < growths->count &&
               growths->items[growth].size <= (size_t)(next - contents->items)) {
            growth++;
        }
        next[next > line && next[-1] == '\r' ? -1 : 0] = '\0';
        line += strspn(line, " \t");
        RawCode code = {.flags = SEAM_CODE_LATE, .source = BY_PERF_MAP};
        if (read_line(line, &code)) {
            code_log_load(log, events, growths->count ? growths->items[growth].time : 0, &code);
        } else if (line[0] && !malformed_line) {
            malformed_line = number;
        }
    }
    if (malformed_line) {
        return FAIL(error, "has something other than \"START LENGTH NAME\" on line %zu",
                    malformed_line);
    }
    return line == end || FAIL(error, "is cut short in line %zu", number);
}
