#include "events.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "kit/measures.h"
#include "kit/memory.h"
#include "thread_names.h"

static const struct {
    const char *format; /* how it starts */
    const char *name;
} events[] = {
    {"nmethod %d%s ", "compilations"},
    {"DEOPT PACKING pc=", "deoptimizations"},
};

static void notice(const char *format) {
    for (size_t i = 0; i < COUNT(events); i++) {
        if (strncmp(format, events[i].format, strlen(events[i].format)) == 0) {
            measure_event(events[i].name);
        }
    }
}

static int on_plain(char *to, size_t size, const char *format, va_list values) {
    notice(format);
    hotspot_thread_names_notice(to, size, format, values);
    return vsnprintf(to, size, format, values);
}

static int on_fortified(char *to, size_t size, int level, size_t room, const char *format,
                        va_list values) {
    notice(format);
    hotspot_thread_names_notice(to, size, format, values);
    return __builtin___vsnprintf_chk(to, size, level, room, format, values);
}

void hotspot_events_listen(const SeamModule *libjvm) {
    void *unused; /* it may not be bound yet, so the replacements call libc by themselves */
    seam_module_redirect(libjvm, "vsnprintf", (void *)on_plain, &unused);
    seam_module_redirect(libjvm, "__vsnprintf_chk", (void *)on_fortified, &unused);
}
