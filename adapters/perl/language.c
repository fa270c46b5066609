#include "language.h"

#include <stdio.h>

#include "process.h"

const SeamLanguage perl_language = {
    .size = sizeof(SeamLanguage),
    .name = PERL_ADAPTER_NAME,
    .title = "Perl " PERL_RELEASES,
    .commands = (const char *const[]){"perl", NULL},
    .trial = (const char *const[]){"-e", "sub count { my $n; $n++ while $n < 4e6 } count()", NULL},
    .advice = "Install Perl (on Debian and Ubuntu: apt install perl).",
    .interpreter = "Perl_runops_standard",
};

/*
 * The first row that fits counts. Under any of these, a folder for the processor has the modules
 * that are compiled, and `auto` has their libraries.
 */
#define WITH_AUTO(pattern, kind) \
    {pattern, kind}, {           \
        pattern "/auto", kind    \
    }
#define FOLDER(pattern, kind) WITH_AUTO(pattern, kind), WITH_AUTO(pattern "/*-linux*", kind)

static const SeamPackageFolder folders[] = {
    /* Debian. */
    WITH_AUTO("local/*/perl/5.*", SEAM_PACKAGE_INSTALLED),
    WITH_AUTO("local/lib/*/perl/5.*", SEAM_PACKAGE_INSTALLED),
    WITH_AUTO("*-linux-*/perl5/5.*", SEAM_PACKAGE_INSTALLED),
    WITH_AUTO("perl/5.*", SEAM_PACKAGE_STANDARD),
    WITH_AUTO("perl-base", SEAM_PACKAGE_STANDARD),
    /* Other distributions, and a Perl that was built from source. */
    FOLDER("site_perl", SEAM_PACKAGE_INSTALLED),
    FOLDER("site_perl/5.*", SEAM_PACKAGE_INSTALLED),
    FOLDER("vendor_perl", SEAM_PACKAGE_INSTALLED),
    FOLDER("vendor_perl/5.*", SEAM_PACKAGE_INSTALLED),
    WITH_AUTO("core_perl", SEAM_PACKAGE_STANDARD),
    FOLDER("perl5/5.*", SEAM_PACKAGE_STANDARD),
    FOLDER("lib/5.[0-9][0-9].[0-9]", SEAM_PACKAGE_STANDARD),
    /* local::lib and Carton, and the packages of Debian. */
    FOLDER("lib*/perl5", SEAM_PACKAGE_INSTALLED),
    {"share/perl5", SEAM_PACKAGE_INSTALLED},
    {0},
};

/* Unrelated modules share these namespaces, so the next part of the name tells the package. */
static bool name_package(const char *path, char *name, size_t size) {
    static const char shared[] =
        "Algorithm App Archive Class Compress Config Crypt Data Date DBD DBIx Devel Digest Email "
        "ExtUtils File Getopt Hash HTML HTTP IO IPC JSON Lingua List Locale Log Mail Math MIME "
        "Module MooseX MooX Net Number Package Params Parse Path Perl Pod PPIx Regexp Role Scalar "
        "Spreadsheet String Sub Sys Term Test Text Tie Time Try Type Unicode WWW XML YAML";
    char first[32];
    char second[64];
    return sscanf(path, "%31[^/]/%63[^/.]", first, second) == 2 && has_word(shared, first) &&
           snprintf(name, size, "%s::%s", first, second) > 0;
}

const SeamConventions perl_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
    /* Each `use` is a BEGIN block. */
    .plumbing = (const SeamPlumbing[]){{NULL, "*::BEGIN", SEAM_PLUMBING_LOADS}, {0}},
    .launchers = (const char *const[]){"perl", "perl5*", "libperl.so*", "threads.so", NULL},
    .top_level = PERL_TOP_LEVEL,
    .module_separator = '/',
    .name_package = name_package,
};
