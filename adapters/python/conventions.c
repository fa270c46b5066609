/* Where Python keeps its packages, and which of its functions only pass calls on. */
#include "conventions.h"

#include <stdio.h>
#include <string.h>

static const SeamPackageFolder folders[] = {
    {"site-packages", SEAM_PACKAGE_INSTALLED},
    {"dist-packages", SEAM_PACKAGE_INSTALLED},
    {"*venv*/bin", SEAM_PACKAGE_INSTALLED},
    {"*.egg", SEAM_PACKAGE_INSTALLED},
    {"*.whl", SEAM_PACKAGE_INSTALLED},
    {"lib*/python[23].*", SEAM_PACKAGE_STANDARD},
    {"lib-dynload", SEAM_PACKAGE_STANDARD},
    {"python3*.zip", SEAM_PACKAGE_STANDARD},
    {0},
};

enum { LOADER = SEAM_PLUMBING_FOLDS | SEAM_PLUMBING_LOADS };

static const SeamPlumbing plumbing[] = {
    {"<frozen importlib._bootstrap*>", NULL, LOADER},
    {"<frozen zipimport>", NULL, LOADER},
    {"*/importlib/_bootstrap*.py", NULL, LOADER},
    {"*/importlib/__init__.py", "import_module", LOADER},
    {"", "__import__", LOADER},
    {"<frozen runpy>", NULL, SEAM_PLUMBING_FOLDS},
    {"*/python3*/runpy.py", NULL, SEAM_PLUMBING_FOLDS},
    {"*/python3*/threading.py", "Thread._bootstrap*", SEAM_PLUMBING_FOLDS},
    {"*/python3*/threading.py", "Thread.run", SEAM_PLUMBING_FOLDS},
    {"*/python3*/asyncio/tasks.py", "*sleep*", SEAM_PLUMBING_FOLDS},
    {"*/python3*/asyncio/tasks.py", "*wait*", SEAM_PLUMBING_FOLDS},
    {"*/python3*/asyncio/taskgroups.py", "TaskGroup._*aexit*", SEAM_PLUMBING_FOLDS},
    {"*/python3*/asyncio/futures.py", "*__await__", SEAM_PLUMBING_FOLDS},
    /* Py_INCREF and its like, inlined into an extension. */
    {"*/include/python3*/*.h", NULL, SEAM_PLUMBING_FOLDS},
    {0},
};

/*
 * The standard modules that are built into the interpreter have files such as "<frozen os>". mypyc
 * compiles whole packages, and helpers of its own, into a library that is named by a hash.
 */
static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    if (strstr(code->module, "__mypyc.")) {
        return sscanf(strchr(code->function, '.') ? code->function : "mypyc", "%100[^.]",
                      package->name) == 1;
    }
    package->kind = SEAM_PACKAGE_STANDARD;
    return sscanf(code->file, "<frozen %100[^.>]", package->name) == 1;
}

const SeamConventions python_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    .find_package = find_package,
    .plumbing = plumbing,
    .launchers =
        (const char *const[]){"python", "python[0-9]", "python[0-9].*", "libpython*", NULL},
    .top_level = "<module>",
    .index_files = (const char *const[]){"__init__.py", "__main__.py", NULL},
    .module_separator = '.',
};
