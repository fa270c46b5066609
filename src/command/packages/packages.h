/*
 * Each function's package, and which code is the user's. Both are worked out from the profile's
 * names and paths, so they are the same on any machine.
 */
#pragma once

#include "packages/conventions.h"

typedef uint32_t PackageId;

/* The code of one file in one module. All its functions are in one package. */
typedef struct CodeUnit {
    StringId file;
    PackageId package;
    SeamPackageKind kind; /* never SEAM_PACKAGE_IF_SOURCE */
    /* The end of the file's path, from the package or the project's folder on, or else NULL. */
    const char *path;
    bool is_script;        /* it is no native code, and no frame such as "(gc)" */
    bool is_title;         /* a script that is no file, such as a command's argument */
    bool is_launcher;      /* a script in a bin, which may only start a package */
    bool is_known_by_name; /* its language has told its package, and its path has not */
    bool is_command;       /* the frame of a child process */
    bool is_mine;
} CodeUnit;

typedef enum MineBasis {
    MINE_PROJECT,  /* a guess: the project's files */
    MINE_STAND_IN, /* those have next to no cost, so the program's own package counts too */
    MINE_GIVEN
} MineBasis;

typedef struct Packages {
    Interner names; /* its ids are PackageIds, and its values whether any of that code is mine */
    Interner units;
    uint32_t *unit_ids; /* by FunctionId */
    MineBasis basis;
    PackageId stand_in;
} Packages;

void packages_init(Packages *packages, const Profile *profile, Adapters adapters);
void packages_free(Packages *packages);

/* Replaces the guess. `is_mine` is by FunctionId, and is the same for all of one file. */
void packages_set_mine(Packages *packages, const Profile *profile, const bool *is_mine);

/* "app.py, shop/ and 2 more", or "" if no code is the user's. The caller frees it. */
char *packages_describe_mine(const Packages *packages, const Profile *profile);

static inline const CodeUnit *packages_unit(const Packages *packages, FunctionId function) {
    return interner_at(&packages->units, packages->unit_ids[function]);
}

static inline const char *packages_name(const Packages *packages, PackageId package) {
    return package ? interner_key(&packages->names, package) : "";
}

static inline const char *packages_name_of(const Packages *packages, FunctionId function) {
    return packages_name(packages, packages_unit(packages, function)->package);
}

static inline bool packages_is_mine(const Packages *packages, PackageId package) {
    return *(const bool *)interner_at(&packages->names, package);
}

/* ---- For this folder ---- */

#define PACKAGE_OF_NO_FILE "(no file)"

static inline CodeUnit *packages_edit_unit(const Packages *packages, FunctionId function) {
    return interner_at(&packages->units, packages->unit_ids[function]);
}

static inline void packages_name_unit(Packages *packages, CodeUnit *unit, const char *name,
                                      size_t length) {
    unit->package = length > 0 ? interner_add(&packages->names, name, length)
                               : interner_add_string(&packages->names, PACKAGE_OF_NO_FILE);
}
