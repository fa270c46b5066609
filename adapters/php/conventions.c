#include "conventions.h"

#include <stdio.h>

#include "kit/patterns.h"

enum { LOADER = SEAM_PLUMBING_FOLDS | SEAM_PLUMBING_LOADS };

static const SeamPackageFolder package_folders[] = {
    {"share/php", SEAM_PACKAGE_INSTALLED},
    {"share/php/PHP", SEAM_PACKAGE_INSTALLED}, /* a category of PEAR's */
    {"share/pear", SEAM_PACKAGE_INSTALLED},
    {0},
};

static const SeamPlumbing plumbing[] = {
    {"*/ClassLoader.php", "Composer\\\\Autoload\\\\*", LOADER},
    {"*/share/php/*autoload.php", "{closure}", LOADER}, /* Debian's */
    {0},
};

/* What follows the last `part` of a path, or NULL. */
static const char *after_last(const char *path, const char *part) {
    const char *rest = NULL;
    for (const char *at = path; (at = strstr(at, part)); at++) {
        rest = at + strlen(part);
    }
    return rest;
}

/* Composer installs "symfony/console" in vendor/symfony/console. */
static bool name_by_vendor(const char *file, SeamPackage *package) {
    const char *owner = after_last(file, "/vendor/");
    const char *name = owner ? strchr(owner, '/') : NULL;
    const char *end = name ? strchr(name + 1, '/') : NULL;
    return end && snprintf(package->name, sizeof package->name, "%.*s", (int)(end - owner), owner);
}

/* "phar:///opt/tool.phar/src/Main.php" is in "tool". */
static bool name_by_archive(const char *file, SeamPackage *package) {
    const char *end = fnmatch("phar://*", file, 0) == 0 ? strstr(file, ".phar/") : NULL;
    const char *slash = end ? memrchr(file, '/', (size_t)(end - file)) : NULL;
    return slash &&
           snprintf(package->name, sizeof package->name, "%.*s", (int)(end - slash - 1), slash + 1);
}

static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    static const char *const scripts[] = {"*.php", "*.phtml", "*.inc", "phar://*", NULL};
    package->kind = SEAM_PACKAGE_IF_SOURCE;
    return (strstr(code->file, "/vendor/") || strstr(code->file, ".phar/")) &&
           matches_any(scripts, code->file) &&
           (name_by_vendor(code->file, package) || name_by_archive(code->file, package));
}

const SeamConventions php_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = package_folders,
    .find_package = find_package,
    .plumbing = plumbing,
    .launchers =
        (const char *const[]){"php", "php[0-9]*", "php-fpm*", "php-cgi*", "libphp*.so", NULL},
    .top_level = "{main}",
    .module_separator = '/',
};
