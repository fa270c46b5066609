#include "events.h"

#include <stdarg.h>
#include <string.h>

#include "kit/measures.h"
#include "kit/memory.h"

static const struct {
    const char *format; /* how it starts */
    const char *name;
} events[] = {
    {"nmethod %d%s ", "compilations"},
    {"DEOPT PACKING pc=", "deoptimizations"},
};

static int (*format_plainly)(char *, size_t, const char *, va_list);
static int (*format_fortified)(char *, size_t, int, size_t, const char *, va_list);

static void notice(const char *format) {
    for (size_t i = 0; i < COUNT(events); i++) {
        if (strncmp(format, events[i].format, strlen(events[i].format)) == 0) {
            measure_event(events[i].name);
        }
    }
}

static int on_plain(char *to, size_t size, const char *format, va_list values) {
    notice(format);
    return format_plainly(to, size, format, values);
}

static int on_fortified(char *to, size_t size, int level, size_t room, const char *format,
                        va_list values) {
    notice(format);
    return format_fortified(to, size, level, room, format, values);
}

void hotspot_events_listen(const SeamModule *libjvm) {
    seam_module_redirect(libjvm, "vsnprintf", (void *)on_plain, (void **)&format_plainly);
    seam_module_redirect(libjvm, "__vsnprintf_chk", (void *)on_fortified,
                         (void **)&format_fortified);
}
