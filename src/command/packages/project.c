#include "packages/project.h"

#include "base/file.h"
#include "base/memory.h"
#include "packages/installed.h"

typedef struct Project {
    Packages *packages;
    const Profile *profile;
    const char *directory; /* the recording's, or NULL if that says nothing */
    Interner roots;        /* folders, each with its last slash */
    Interner indexed;      /* likewise: those that have an index file */
    Interner entries;      /* the files of scripts that no other has called or started */
} Project;

/* A script that is no file has a name such as "<string>", "[eval]" or "(stdin)". */
static bool is_title(const char *file) {
    return strchr("<[(=", file[0]);
}

static size_t folder_length(const char *path) {
    return (size_t)(path_base(path) - path);
}

/* Some folders are only a part of a project, whose other parts lie beside them. */
static void add_root(Project *project, const char *folder, size_t length) {
    static const char *const parts[] = {"/bin/", "/build/", "/dist/",  "/examples/", "/scripts/",
                                        "/src/", "/test/",  "/tests/", "/tools/"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const size_t size = strlen(parts[i]);
        if (length > size && memcmp(folder + length - size, parts[i], size) == 0) {
            interner_add(&project->roots, folder, length - size + 1);
        }
    }
    if (length > 1) {
        interner_add(&project->roots, folder, length);
    }
}

static void find_entries(Project *project) {
    enum { UNDER_SCRIPT = 1, UNDER_UNCLASSIFIED = 2 }; /* the second within the same process */
    const Profile *profile = project->profile;
    uint8_t *contexts = memory_allocate(profile->stacks.count, sizeof *contexts);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const CodeUnit *unit =
            packages_unit(project->packages, profile_leaf(profile, id)->function);
        const unsigned above = contexts[profile->stacks.items[id].parent] &
                               ~(unit->is_command ? UNDER_UNCLASSIFIED : 0);
        contexts[id] = above;
        if (!unit->is_script || profile_folds_leaf(profile, id)) {
            continue;
        }
        const char *path = unit->package ? NULL : profile_string(profile, unit->file);
        const bool is_file = path && !is_title(path);
        if (path && !(above & UNDER_SCRIPT)) {
            interner_add(&project->entries, &unit->file, sizeof unit->file);
        }
        if (is_file && !(above & UNDER_UNCLASSIFIED)) {
            add_root(project, path, folder_length(path));
        }
        contexts[id] |= UNDER_SCRIPT | (is_file ? UNDER_UNCLASSIFIED : 0);
    }
    free(contexts);
}

/* What follows the outermost of the folders that holds `path`, or NULL. */
static const char *after_outermost(const Interner *folders, const char *path) {
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/')) {
        if (interner_find(folders, path, (size_t)(end + 1 - path))) {
            return end + 1;
        }
    }
    return NULL;
}

/* From the outermost folder that has an index file on, or else the file's name. */
static const char *find_module_path(const Project *project, const char *path) {
    const char *inside = after_outermost(&project->indexed, path);
    const char *slash = inside ? memrchr(path, '/', (size_t)(inside - 1 - path)) : NULL;
    return slash ? slash + 1 : inside ? path : path_base(path);
}

static const char *find_in_project(const Project *project, const char *path) {
    if (path[0] != '/') {
        return path;
    }
    const char *within = project->directory ? path_within(project->directory, path) : NULL;
    if (within) {
        return within;
    }
    /* A root may itself be a package, as when a server calls a handler in it. */
    const char *module = find_module_path(project, path);
    within = after_outermost(&project->roots, path);
    return within && module < within ? module : within;
}

/* These folders only keep source apart from the rest. */
static const char *skip_source_folders(const char *path) {
    for (const char *rest = path; rest;) {
        path = rest;
        rest = path_within("src", path);
        rest = rest ? rest : path_within("lib", path);
        rest = rest ? rest : path_within("..", path);
    }
    return path;
}

static void classify_script(const Project *project, CodeUnit *unit) {
    const char *path = profile_string(project->profile, unit->file);
    if (is_title(path)) {
        const bool is_entry = interner_find(&project->entries, &unit->file, sizeof unit->file);
        unit->is_title = true;
        unit->kind = is_entry ? SEAM_PACKAGE_PROJECT : SEAM_PACKAGE_STANDARD;
        packages_name_unit(project->packages, unit, path, is_entry ? strlen(path) : 0);
        return;
    }
    const char *within = find_in_project(project, path);
    unit->kind = within ? SEAM_PACKAGE_PROJECT : SEAM_PACKAGE_INSTALLED;
    unit->path = within ? within : find_module_path(project, path);
    const char *name = skip_source_folders(unit->path);
    packages_name_unit(project->packages, unit, name, package_name_length(name));
}

void project_classify_scripts(Packages *packages, const Profile *profile, Adapters adapters) {
    const char *directory = profile_string(profile, profile->recording.directory);
    Project project = {.packages = packages,
                       .profile = profile,
                       .directory = strlen(directory) > 1 ? directory : NULL};
    OWNED_STRING folder = memory_format("%s/", directory);
    add_root(&project, folder, strlen(folder));
    find_entries(&project);
    INTERNER_EACH(id, &packages->units) {
        const char *path =
            profile_string(profile, ((CodeUnit *)interner_at(&packages->units, id))->file);
        if (conventions_is_index_file(adapters, path_base(path)) && folder_length(path) > 1) {
            interner_add(&project.indexed, path, folder_length(path));
        }
    }
    INTERNER_EACH(id, &packages->units) {
        CodeUnit *unit = interner_at(&packages->units, id);
        if (unit->is_script && !unit->package) {
            classify_script(&project, unit);
        }
    }
    interner_free(&project.roots);
    interner_free(&project.indexed);
    interner_free(&project.entries);
}
