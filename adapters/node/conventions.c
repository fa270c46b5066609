/* Where Node.js keeps its packages, and which of its functions only pass calls on. */
#include "conventions.h"

#include <stdio.h>
#include <string.h>

static const SeamPackageFolder folders[] = {
    {"node_modules", SEAM_PACKAGE_INSTALLED},
    {"share/nodejs", SEAM_PACKAGE_INSTALLED},
    {"lib/*-linux-*/nodejs", SEAM_PACKAGE_INSTALLED},
    {0},
};

enum { LOADER = SEAM_PLUMBING_FOLDS | SEAM_PLUMBING_LOADS };

static const SeamPlumbing plumbing[] = {
    /* The main script runs under these too, so only `require` and a module's reading are loads. */
    {"node:internal/modules/*", "require", LOADER},
    {"node:internal/modules/esm/load", NULL, LOADER},
    {"node:internal/modules/esm/resolve", NULL, LOADER},
    {"node:internal/modules/esm/translators", "*Strategy", LOADER},
    {"node:internal/modules/*", NULL, SEAM_PLUMBING_FOLDS},
    {"node:internal/bootstrap/*", NULL, SEAM_PLUMBING_FOLDS},
    {"node:internal/main/*", NULL, SEAM_PLUMBING_FOLDS},
    {"node:internal/process/execution", NULL, SEAM_PLUMBING_FOLDS},
    {"node:internal/process/esm_loader", NULL, SEAM_PLUMBING_FOLDS},
    {"node:internal/process/task_queues", NULL, SEAM_PLUMBING_FOLDS},
    {"[[]*]-wrapper", NULL, SEAM_PLUMBING_FOLDS}, /* around `node -e` and the standard input */
    {"node:internal/vm*", NULL, SEAM_PLUMBING_FOLDS},
    {"node:vm", "*runInThisContext", SEAM_PLUMBING_FOLDS},
    {"node:diagnostics_channel", "*traceSync", SEAM_PLUMBING_FOLDS},
    {"node:diagnostics_channel", "*tracePromise", SEAM_PLUMBING_FOLDS},
    {0},
};

/* Its own modules have files such as "node:fs" and "node:internal/streams/readable". */
static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    package->kind = SEAM_PACKAGE_STANDARD;
    return strncmp(code->file, "node:", strlen("node:")) == 0 &&
           sscanf(code->file, "%100[^/]", package->name) == 1;
}

const SeamConventions node_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    .find_package = find_package,
    .plumbing = plumbing,
    .launchers = (const char *const[]){"node", "nodejs", "libnode.so*", "libuv.so*", NULL},
    .top_level = "(top level)",
    .index_files = (const char *const[]){"index.js", "index.cjs", "index.mjs", NULL},
    .module_separator = '/',
};
