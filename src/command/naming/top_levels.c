#include "naming/top_levels.h"

#include "base/file.h"
#include "base/memory.h"
#include "packages/installed.h"
#include "packages/packages.h"

static const SeamConventions *language_of_top_level(Adapters adapters, const char *name) {
    CONVENTIONS_EACH(conventions, adapters) {
        if (conventions->top_level && strcmp(conventions->top_level, name) == 0) {
            return conventions;
        }
    }
    return NULL;
}

/* By FunctionId: whether it is ever under a script frame of its process, other than plumbing. */
static bool *find_called(const Profile *profile, const Packages *packages) {
    bool *is_called = memory_allocate(profile->functions.count, sizeof *is_called);
    bool *has_script = memory_allocate(profile->stacks.count, sizeof *has_script);
    for (StackId id = 1; id < profile->stacks.count; id++) {
        const FunctionId function = profile_leaf(profile, id)->function;
        const CodeUnit *unit = packages_unit(packages, function);
        const bool above = has_script[profile->stacks.items[id].parent] && !unit->is_command;
        is_called[function] |= above;
        has_script[id] = above || (unit->is_script && unit->kind != SEAM_PACKAGE_STANDARD &&
                                   !profile_folds_leaf(profile, id));
    }
    free(has_script);
    return is_called;
}

/* A loader may run the modules that a script imports before it, and not under it. */
static bool does_command_name_another(const Profile *profile, const char *path) {
    const char *extension = strrchr(path_base(path), '.');
    bool names_another = false;
    ARRAY_EACH(argument, &profile->recording.command) {
        const char *name = path_base(profile_string(profile, *argument));
        if (strcmp(name, path_base(path)) == 0) {
            return false;
        }
        names_another |=
            extension && strrchr(name, '.') && strcmp(strrchr(name, '.'), extension) == 0;
    }
    return names_another;
}

/* "json.decoder" of "json/decoder.py". The caller frees it. */
static char *name_module(const SeamConventions *language, const char *path) {
    const char *in_source = path_within("src", path);
    char *name = memory_format("%s", in_source ? in_source : path);
    char *file = name + (path_base(name) - name);
    char *extension = strrchr(file, '.');
    if (file > name && language->index_files && strcmp(file, language->index_files[0]) == 0) {
        file[-1] = '\0';
    } else if (extension && extension > file) {
        *extension = '\0';
    }
    for (char *slash = name; (slash = strchr(slash, '/')); slash++) {
        *slash = language->module_separator;
    }
    return name;
}

static void rename_top_level(Profile *profile, Function *function, const SeamConventions *language,
                             const CodeUnit *unit) {
    const char *plain = language->top_level;
    const char *file = profile_string(profile, function->file);
    /* A built-in module has a title such as "<frozen os.path>" or "node:fs". */
    const char *title = strrchr(file, ' ') ? strrchr(file, ' ') + 1 : file;
    OWNED_STRING module = unit->path ? name_module(language, unit->path)
                                     : memory_format("%.*s", (int)strcspn(title, ">"), title);
    const int bracket = (int)strlen(plain) - 1;
    OWNED_STRING name = memory_format("%.*s %s%s", bracket, plain, module, plain + bracket);
    function->name = profile_add_string(profile, name);
}

void top_levels_name(Profile *profile, Adapters adapters) {
    Packages packages;
    packages_init(&packages, profile, adapters);
    bool *is_called = find_called(profile, &packages);
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        Function *function = &profile->functions.items[id];
        const CodeUnit *unit = packages_unit(&packages, id);
        const SeamConventions *language =
            language_of_top_level(adapters, profile_string(profile, function->name));
        if (language && (unit->path || unit->is_known_by_name) &&
            (unit->kind != SEAM_PACKAGE_PROJECT || is_called[id] ||
             does_command_name_another(profile, profile_string(profile, function->file)))) {
            rename_top_level(profile, function, language, unit);
        }
    }
    free(is_called);
    packages_free(&packages);
}
