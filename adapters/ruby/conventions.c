#include "conventions.h"

#include <stdio.h>
#include <string.h>

/* A project may have a folder "gems" of its own, so each pattern has the folder above that too. */
static const SeamPackageFolder folders[] = {
    {"*[0-9].[0-9]*/gems", SEAM_PACKAGE_INSTALLED},
    {"*[0-9].[0-9]*/extensions/*/*", SEAM_PACKAGE_INSTALLED},
    {"rubygems-integration/all/gems", SEAM_PACKAGE_INSTALLED},
    {"bundle*/gems", SEAM_PACKAGE_INSTALLED},
    {"gems/gems", SEAM_PACKAGE_INSTALLED},
    {"*_ruby/[0-9].[0-9]*", SEAM_PACKAGE_INSTALLED},
    {"site_ruby", SEAM_PACKAGE_INSTALLED},
    {"vendor_ruby", SEAM_PACKAGE_INSTALLED},
    {"lib*/ruby/[0-9].[0-9]*", SEAM_PACKAGE_STANDARD},
    {"lib*/ruby/[0-9].[0-9]*/*-linux*", SEAM_PACKAGE_STANDARD},
    {"*-linux*/ruby/[0-9].[0-9]*", SEAM_PACKAGE_STANDARD},
    {"usr/share/ruby", SEAM_PACKAGE_STANDARD},
    {0},
};

enum { LOADER = SEAM_PLUMBING_FOLDS | SEAM_PLUMBING_LOADS };

static const SeamPlumbing plumbing[] = {
    {NULL, "Kernel[#.]require", LOADER},
    {"", "Kernel[#.]require_relative", LOADER},
    {"*/rubygems/core_ext/kernel_require.rb*", NULL, LOADER},
    {"*/bundled_gems.rb", NULL, LOADER},
    {"<internal:gem_prelude>", NULL, LOADER},
    /* A gem's command runs the whole program under this, so its time is not loading. */
    {"", "Kernel[#.]load", SEAM_PLUMBING_FOLDS},
    {0},
};

/*
 * The parts of the core that are written in Ruby have files such as "<internal:array>". RubyGems
 * gives one of its own that form too.
 */
static bool find_package(const SeamCodeName *code, SeamPackage *package) {
    if (strncmp(code->file, "<internal:", strlen("<internal:")) != 0) {
        return false;
    }
    package->kind = SEAM_PACKAGE_STANDARD;
    snprintf(package->name, sizeof package->name, "%s",
             strstr(code->file, "gem") ? "rubygems" : "core");
    return true;
}

const SeamConventions ruby_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    .find_package = find_package,
    .plumbing = plumbing,
    .launchers = (const char *const[]){"ruby", "ruby[0-9]*", "libruby*", NULL},
    .top_level = "<top>",
    .module_separator = '/',
};
