/* Tells installed and vendored files by their paths alone. */
#pragma once

#include "packages/conventions.h"

typedef struct Installation {
    const char *start; /* where the package's part of the path starts, or NULL if there is none */
    const SeamConventions *language; /* whose folder it is; NULL if it is for any library */
    SeamPackageKind kind;
    bool is_command; /* the folder is a bin */
} Installation;

typedef struct Installations {
    Adapters adapters;
    const char *directory; /* the recording's, or "" */
    Interner by_folder;
    Interner environments; /* the folders that have a lib with a language's packages */
} Installations;

Installations installations_of(const Profile *profile, Adapters adapters);
void installations_free(Installations *installations);

/*
 * The innermost folder of packages that a path is in. Those that hold the recording's directory do
 * not count, so that a project may lie anywhere.
 */
Installation installations_find(Installations *installations, const char *path);

/* How many bytes at the start of a path are a package's name: not its version, nor an extension. */
size_t package_name_length(const char *path);

/* What follows `folder` and a slash in `path`, or NULL. */
const char *path_within(const char *folder, const char *path);
