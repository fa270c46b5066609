/* Go's packages, which its functions' names start with. */
#include "conventions.h"

#include <ctype.h>
#include <stdio.h>

#include "kit/patterns.h"

static const SeamPackageFolder folders[] = {
    {"pkg/mod", SEAM_PACKAGE_INSTALLED},
    {"go/src", SEAM_PACKAGE_STANDARD},
    {"go[-1]*/src", SEAM_PACKAGE_STANDARD},
    {0},
};

/* "net/http.(*conn).serve" is in net/http. All of "host.com/owner/name/..." counts as one. */
static size_t measure_package(const char *function) {
    enum { PARTS_OF_A_MODULE = 3 };
    const size_t end = strcspn(function, "([");
    const char *slash = memrchr(function, '/', end);
    const char *last = slash ? slash + 1 : function;
    const bool has_host = slash && strcspn(function, ".") < strcspn(function, "/");
    const char *part = function;
    for (int i = 0; has_host && i < PARTS_OF_A_MODULE && part < last; i++) {
        part += strcspn(part, "/") + 1;
        if (i + 1 == PARTS_OF_A_MODULE) {
            return (size_t)(part - 1 - function);
        }
    }
    return (size_t)(last - function) + strcspn(last, ".");
}

/* A stripped program has no files. No other language's symbols in a program look like Go's. */
static bool is_go(const SeamCodeName *code) {
    static const char *const files[] = {"*.go", "*runtime/*.s", "*internal/*.s", NULL};
    const char *function = code->function;
    return strchr(function, '.') &&
           (code->file[0] ? matches_any(files, code->file)
                          : code->module[0] && !strstr(code->module, ".so") &&
                                islower((unsigned char)function[0]) && !strpbrk(function, ":+<"));
}

static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    if (!is_go(code)) {
        return false;
    }
    const char *name = package->name;
    (void)snprintf(package->name, sizeof package->name, "%.*s",
                   (int)measure_package(code->function), code->function);
    /* Without a whole path, only its lack of a host's name tells a standard package. */
    const bool is_standard =
        code->file[0] != '/' && !strchr(name, '.') && strcmp(name, "main") != 0;
    package->kind = is_standard ? SEAM_PACKAGE_STANDARD : SEAM_PACKAGE_IF_SOURCE;
    return true;
}

const SeamConventions go_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    .find_package = find_package,
};
