#include "thread_names.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#include "kit/hooks.h"

enum { KERNEL_NAME_SIZE = 16 };

/* The last text that this thread has cut to that size, and where it put the result. */
static THREAD_LOCAL struct {
    const char *whole;
    const char *cut;
} last;

void hotspot_thread_names_notice(const char *to, size_t size, const char *format, va_list values) {
    last.cut = NULL;
    if (size == KERNEL_NAME_SIZE && strcmp(format, "%s") == 0) {
        va_list copy;
        va_copy(copy, values);
        last.whole = va_arg(copy, const char *);
        last.cut = to;
        va_end(copy);
    }
}

static int set_name(pthread_t thread, const char *name) {
    if (pthread_equal(thread, pthread_self())) {
        seam_thread_name(name == last.cut ? last.whole : name);
    }
    last.cut = NULL;
    return pthread_setname_np(thread, name);
}

/* The VM does not import that function, but looks it up. */
static void *find_symbol(void *library, const char *name) {
    return library == RTLD_DEFAULT && strcmp(name, "pthread_setname_np") == 0
               ? (void *)set_name
               : dlsym(library, name);
}

void hotspot_thread_names_listen(const SeamModule *libjvm) {
    void *original = NULL;
    seam_module_redirect(libjvm, "dlsym", (void *)find_symbol, &original);
}
