#include "folders.h"

#include <libgen.h>
#include <limits.h>
#include <seam/runtime.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "kit/memory.h"

enum {
    MAX_ENTRIES = 32, /* a program's own classes come before those of its many libraries */
    MAX_LEVELS = 4,   /* from Gradle's build/classes/java/main up to its project */
};

static bool offer(const char *parent, const char *folder) {
    char path[PATH_MAX];
    const bool exists = snprintf(path, sizeof path, "%s/%s/", parent, folder) < (int)sizeof path &&
                        access(path, F_OK) == 0;
    if (exists) {
        seam_source_folder(path);
    }
    return exists;
}

/* Returns whether `parent` is a project: a folder that has sources where build tools keep them. */
static bool offer_project(const char *parent) {
    static const char *const folders[] = {"src/main/java",   "src/test/java",  "src/main/kotlin",
                                          "src/test/kotlin", "src/main/scala", "src/test/scala"};
    if (!offer(parent, "src")) {
        return false;
    }
    for (size_t i = 0; i < COUNT(folders); i++) {
        offer(parent, folders[i]);
    }
    return true;
}

void hotspot_folders_of_command(char *command) {
    static const char launcher[] = "jdk.compiler/com.sun.tools.javac.launcher.";
    static const char suffix[] = ".java";
    char *path = strncmp(command, launcher, strlen(launcher)) == 0 ? strchr(command, ' ') : NULL;
    char *end = path ? strstr(++path, suffix) : NULL;
    if (!end) {
        return;
    }
    *end = '\0';
    /* Its package, which is not known yet, says how far up its tree starts. */
    while (strcmp(path, ".") != 0 && strcmp(path, "/") != 0) {
        path = dirname(path);
        offer(path, ".");
    }
}

void hotspot_folders_of_class_path(char *class_path) {
    for (size_t i = 0; i < MAX_ENTRIES && class_path; i++) {
        char *path = strsep(&class_path, ":");
        if (!*path) {
            continue;
        }
        offer(path, ".");
        for (size_t level = 0; level <= MAX_LEVELS && !offer_project(path); level++) {
            path = dirname(path);
        }
    }
    offer_project(".");
}
