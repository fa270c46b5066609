#include "packages/installed.h"

#include <ctype.h>
#include <fnmatch.h>

#include "base/file.h"
#include "base/memory.h"

/* The system's, and those of languages that have no adapter. A leading slash is the root. */
static const SeamPackageFolder common_folders[] = {
    {"/bin", SEAM_PACKAGE_INSTALLED},
    {"/sbin", SEAM_PACKAGE_INSTALLED},
    {"/etc", SEAM_PACKAGE_INSTALLED},
    {"/lib", SEAM_PACKAGE_INSTALLED},
    {"/lib64", SEAM_PACKAGE_INSTALLED},
    {"/snap", SEAM_PACKAGE_INSTALLED},
    {"/nix/store", SEAM_PACKAGE_INSTALLED},
    {"usr/*bin", SEAM_PACKAGE_INSTALLED},
    {"usr/lib*", SEAM_PACKAGE_INSTALLED},
    {"usr/share", SEAM_PACKAGE_INSTALLED},
    {"usr/include", SEAM_PACKAGE_INSTALLED},
    {"usr/*/*-linux-*", SEAM_PACKAGE_INSTALLED},
    {"*local/*bin", SEAM_PACKAGE_INSTALLED},
    {"*local/lib*", SEAM_PACKAGE_INSTALLED},
    {"*local/share", SEAM_PACKAGE_INSTALLED},
    {"*local/include", SEAM_PACKAGE_INSTALLED},
    {"vendor", SEAM_PACKAGE_INSTALLED},
    {"vendored", SEAM_PACKAGE_INSTALLED},
    {"_vendor", SEAM_PACKAGE_INSTALLED},
    {"third[-_]party", SEAM_PACKAGE_INSTALLED},
    {"thirdparty", SEAM_PACKAGE_INSTALLED},
    {"3rdparty", SEAM_PACKAGE_INSTALLED},
    {"_deps", SEAM_PACKAGE_INSTALLED},
    {"subprojects", SEAM_PACKAGE_INSTALLED},
    {"registry/src/*", SEAM_PACKAGE_INSTALLED},
    {"rustc/*/library", SEAM_PACKAGE_STANDARD},
    {0},
};

/* What is known of a folder. `start` is an offset in its path, plus one. */
typedef struct KnownFolder {
    size_t start;
    Installation installation;
} KnownFolder;

const char *path_within(const char *folder, const char *path) {
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

size_t package_name_length(const char *path) {
    const size_t scope = path[0] == '@' && strchr(path, '/') ? strcspn(path, "/") + 1 : 0;
    const char *name = path + scope;
    const bool is_file = !strchr(name, '/');
    size_t length = name[0] && name[0] != '/';
    while (name[length] && name[length] != '/' && !(is_file && name[length] == '.') &&
           !(strchr("-@", name[length]) && isdigit((unsigned char)name[length + 1]))) {
        length++;
    }
    return scope + length;
}

/* Whether the last parts of a folder's path match. */
static bool ends_as(const char *folder, const char *pattern) {
    const char *tail = folder + strlen(folder);
    for (const char *part = pattern; part && tail; part = strchr(part + 1, '/')) {
        const char *slash = memrchr(folder, '/', (size_t)(tail - folder));
        tail = slash ? slash : tail > folder ? folder : NULL;
    }
    if (pattern[0] == '/') {
        return strcmp(folder, pattern) == 0;
    }
    return tail && fnmatch(pattern, tail + (*tail == '/'), FNM_PATHNAME) == 0;
}

static const SeamPackageFolder *find_row(const SeamPackageFolder *rows, const char *folder) {
    for (; rows && rows->pattern; rows++) {
        if (ends_as(folder, rows->pattern)) {
            return rows;
        }
    }
    return NULL;
}

static const SeamConventions *find_language(Adapters adapters, const char *folder) {
    CONVENTIONS_EACH(conventions, adapters) {
        if (find_row(conventions->package_folders, folder)) {
            return conventions;
        }
    }
    return NULL;
}

static bool is_in_environment(const Installations *installations, const char *folder) {
    static const char *const names[] = {"bin", "lib", "libexec", "include", "share"};
    const char *name = path_base(folder);
    for (size_t i = 0; i < COUNT_OF(names) && name > folder; i++) {
        if (strcmp(name, names[i]) == 0) {
            return interner_find(&installations->environments, folder, (size_t)(name - folder));
        }
    }
    return false;
}

/* Returns whether the folder itself holds packages, and then fills in `found` but for `start`. */
static bool examine(const Installations *installations, const char *folder, Installation *found) {
    const char *directory = installations->directory;
    if (strcmp(folder, directory) == 0 || path_within(folder, directory)) {
        return false;
    }
    const SeamConventions *language = find_language(installations->adapters, folder);
    const SeamPackageFolder *row =
        find_row(language ? language->package_folders : common_folders, folder);
    *found = (Installation){.kind = row ? row->kind : SEAM_PACKAGE_INSTALLED,
                            .language = language,
                            .is_command = ends_as(folder, "*bin")};
    return row || is_in_environment(installations, folder);
}

/* Each folder is examined once, from the outermost on, and else is as its parent is. */
Installation installations_find(Installations *installations, const char *path) {
    KnownFolder above = {0};
    for (const char *end = path[0] ? strchr(path + 1, '/') : NULL; end;
         end = strchr(end + 1, '/')) {
        const uint32_t count = interner_count(&installations->by_folder);
        const uint32_t id = interner_add(&installations->by_folder, path, (size_t)(end - path));
        KnownFolder *folder = interner_at(&installations->by_folder, id);
        if (id > count) {
            folder->start = (size_t)(end - path) + 1;
            if (!examine(installations, interner_key(&installations->by_folder, id),
                         &folder->installation)) {
                *folder = above;
            }
        }
        above = *folder;
    }
    above.installation.start = above.start ? path + above.start : NULL;
    return above.installation;
}

/* An environment is known by its runtime, in bin or lib, or by its packages, somewhere in lib. */
static void note_environment(Installations *installations, const char *path, bool is_runtime) {
    const Installation found = installations_find(installations, path);
    const char *end = is_runtime ? path_base(path) : found.language ? found.start : path;
    const char *folder = NULL;
    for (const char *at = path; (at = strchr(at, '/')) && ++at < end;) {
        if (strncmp(at, "lib/", strlen("lib/")) == 0 ||
            (is_runtime && strncmp(at, "bin/", strlen("bin/")) == 0)) {
            folder = at;
        }
    }
    if (folder) {
        interner_add(&installations->environments, path, (size_t)(folder - path));
    }
}

Installations installations_of(const Profile *profile, Adapters adapters) {
    Installations installations = {.adapters = adapters,
                                   .directory =
                                       profile_string(profile, profile->recording.directory),
                                   .by_folder = INTERNER_OF(KnownFolder)};
    bool *is_seen = memory_allocate(interner_count(&profile->strings) + 1, sizeof *is_seen);
    ARRAY_EACH(function, &profile->functions) {
        if (!is_seen[function->file]) {
            note_environment(&installations, profile_string(profile, function->file), false);
        }
        is_seen[function->file] = true;
    }
    ARRAY_EACH(runtime, &profile->runtimes) {
        const char *path = profile_string(profile, runtime->path);
        note_environment(&installations, path, conventions_is_launcher(adapters, path));
    }
    free(is_seen);
    /* What was found without the environments may be wrong. */
    interner_free(&installations.by_folder);
    return installations;
}

void installations_free(Installations *installations) {
    interner_free(&installations->by_folder);
    interner_free(&installations->environments);
}
