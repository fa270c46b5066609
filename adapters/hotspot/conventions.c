/* The packages of the JVM's languages, and the methods that only pass calls on. */
#include "conventions.h"

#include <stdio.h>

#include "kit/patterns.h"

static const SeamPlumbing plumbing[] = {
    {NULL, "java.lang.ClassLoader.loadClass", SEAM_PLUMBING_LOADS},
    {NULL, "jdk.internal.loader.*", SEAM_PLUMBING_FOLDS | SEAM_PLUMBING_LOADS},
    {NULL, "jdk.internal.reflect.*", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.reflect.Method.invoke", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.reflect.Constructor.newInstance*", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.invoke.LambdaForm$*", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.invoke.*$Holder.*", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.Thread.run", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.Thread.runWith", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.VirtualThread.run", SEAM_PLUMBING_FOLDS},
    {NULL, "java.lang.VirtualThread$VThreadContinuation$*", SEAM_PLUMBING_FOLDS},
    {NULL, "jdk.internal.vm.Continuation.enter*", SEAM_PLUMBING_FOLDS},
    {SEAM_VIRTUAL_THREAD, NULL, SEAM_PLUMBING_FOLDS},
    {NULL, "com.sun.tools.javac.launcher.*", SEAM_PLUMBING_FOLDS},
    {"", "*$$Lambda*", SEAM_PLUMBING_FOLDS},
    {0},
};

/* Whatever a generated class calls its file, that is in its package's folder. */
static bool is_in_package_folder(const SeamCodeName *code) {
    const char *slash = strchr(code->file, '/');
    const size_t length = slash ? (size_t)(slash - code->file) : 0;
    return length > 0 && strncmp(code->file, code->function, length) == 0 &&
           code->function[length] == '.' && !strchr(slash, '.');
}

/* A name is "java.util.HashMap.put", and its package "java.util". */
static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    static const char *const files[] = {"*.java", "*.kt", "*.scala", "*.groovy", "*.clj", NULL};
    static const char *const standard[] = {"java.*", "javax.*",   "jdk.*",
                                           "sun.*",  "com.sun.*", NULL};
    const char *function = code->function;
    const bool is_standard = matches_any(standard, function);
    const char *method = strrchr(function, '.');
    const bool is_generated = !code->module[0] && (is_standard || strstr(function, "$$"));
    if (!method || !(code->file[0] ? matches_any(files, code->file) || is_in_package_folder(code)
                                   : is_generated)) {
        return false;
    }
    const char *class = memrchr(function, '.', (size_t)(method - function));
    /* No library uses the unnamed package, where each outer class counts as one. */
    const size_t length = class ? (size_t)(class - function) : strcspn(function, "$.");
    (void)snprintf(package->name, sizeof package->name, "%.*s", (int)length, function);
    package->kind = is_standard ? SEAM_PACKAGE_STANDARD
                    : class     ? SEAM_PACKAGE_IF_SOURCE
                                : SEAM_PACKAGE_PROJECT;
    return true;
}

const SeamConventions hotspot_conventions = {
    .size = sizeof(SeamConventions),
    .find_package = find_package,
    .plumbing = plumbing,
    .launchers = (const char *const[]){"libjli.so", "libjvm.so", "libjava.so", NULL},
};
