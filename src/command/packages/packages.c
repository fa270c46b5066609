#include "packages/packages.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/memory.h"
#include "packages/installed.h"
#include "packages/project.h"
#include "packages/stand_in.h"
#include "packages/wrappers.h"

typedef struct Classifier {
    Packages *packages;
    const Profile *profile;
    Adapters adapters;
    Installations installations;
    bool *has_source; /* by StringId */
    Interner commands;
} Classifier;

typedef struct UnitKey {
    StringId file;
    ModuleId module;
    FunctionId function; /* one with neither a file nor a module is a unit by itself */
    PackageId package;   /* if the function's name has told it */
    uint32_t is_of_runtime;
} UnitKey;

/* A runtime may define scopes of its own, such as one for its collector. */
static bool is_of_runtime(const Function *function) {
    return function->layer == SEAM_LAYER_RUNTIME ||
           (!function->module &&
            (function->layer == SEAM_LAYER_GC || function->layer == SEAM_LAYER_COMPILER));
}

static void name_by_path(const Classifier *classifier, CodeUnit *unit, const char *path) {
    packages_name_unit(classifier->packages, unit, path, package_name_length(path));
}

static void name_installed(const Classifier *classifier, CodeUnit *unit,
                           Installation installation) {
    const SeamConventions *language = installation.language;
    SeamPackage package = {0};
    if (language && language->name_package &&
        language->name_package(installation.start, package.name, sizeof package.name)) {
        packages_name_unit(classifier->packages, unit, package.name, strlen(package.name));
    } else {
        name_by_path(classifier, unit, installation.start);
    }
}

static bool ask_languages(const Classifier *classifier, const Function *function, CodeUnit *unit) {
    const Profile *profile = classifier->profile;
    OWNED_STRING name = function_whole_name(profile, function);
    const SeamCodeName code = {
        name, profile_string(profile, function->file),
        profile_string(profile, profile->modules.items[function->module].path)};
    CONVENTIONS_EACH(conventions, classifier->adapters) {
        SeamPackage package = {0};
        if (function->layer != SEAM_LAYER_RUNTIME && conventions->find_package &&
            conventions->find_package(&code, &package)) {
            packages_name_unit(classifier->packages, unit, package.name,
                               strnlen(package.name, sizeof package.name));
            unit->kind = package.kind;
            return unit->is_script = unit->is_known_by_name = true;
        }
    }
    return false;
}

static bool is_system_library(const char *name) {
    static const char *const globs[] = {"libc.so*",     "libc-2*",     "libm.so*",
                                        "ld-*",         "libpthread*", "libstdc++.so*",
                                        "libgcc_s.so*", "linux-vdso*", "\\[*\\]"};
    for (size_t i = 0; i < COUNT_OF(globs); i++) {
        if (fnmatch(globs[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

/* "libz" of "libz.so.1". A program keeps its whole name. */
static void name_by_module(const Classifier *classifier, CodeUnit *unit, const char *path) {
    const char *name = path_base(path);
    const char *extension = strstr(name + (name[0] != 0), ".so");
    packages_name_unit(classifier->packages, unit, name,
                       extension ? (size_t)(extension - name) : strlen(name));
}

/* An installed module is one package. The project's may have others' code compiled into it. */
static void classify_native(Classifier *classifier, const Function *function, Installation file,
                            CodeUnit *unit) {
    const Profile *profile = classifier->profile;
    const char *path = profile_string(profile, profile->modules.items[function->module].path);
    const Installation module = installations_find(&classifier->installations, path);
    if (module.language) {
        name_installed(classifier, unit, module);
    } else if (file.start && !module.start) {
        name_by_path(classifier, unit, file.start);
    } else {
        name_by_module(classifier, unit, path);
    }
    const bool is_system =
        function->layer == SEAM_LAYER_KERNEL || is_system_library(path_base(path));
    unit->kind = is_system                                             ? SEAM_PACKAGE_STANDARD
                 : module.start                                        ? module.kind
                 : file.start                                          ? file.kind
                 : function->layer == SEAM_LAYER_RUNTIME               ? SEAM_PACKAGE_INSTALLED
                 : conventions_is_launcher(classifier->adapters, path) ? SEAM_PACKAGE_STANDARD
                                                                       : SEAM_PACKAGE_IF_SOURCE;
}

/* "(gc)" and a child's command are packages by themselves. So are all waits together. */
static void classify_placeless(const Classifier *classifier, const Function *function,
                               CodeUnit *unit) {
    const char *name = profile_string(classifier->profile, function->name);
    unit->kind = SEAM_PACKAGE_STANDARD;
    unit->is_command = interner_find(&classifier->commands, &function->name, sizeof(StringId)) &&
                       function->layer == SEAM_LAYER_NATIVE;
    if (function->layer == SEAM_LAYER_WAIT) {
        name = "(wait)";
    } else if (function->prefix) {
        name = profile_string(classifier->profile, function->prefix);
        unit->kind = SEAM_PACKAGE_INSTALLED;
        unit->is_script = function->layer <= SEAM_LAYER_JIT;
    } else if (!unit->is_command && name[0] != '(') {
        name = PACKAGE_OF_NO_FILE;
    }
    packages_name_unit(classifier->packages, unit, name, strlen(name));
}

/* It leaves the project's scripts without a package. */
static void classify_unit(Classifier *classifier, const Function *function, CodeUnit *unit) {
    const char *path = profile_string(classifier->profile, function->file);
    const Installation file = installations_find(&classifier->installations, path);
    *unit = (CodeUnit){.file = function->file, .path = file.start};
    if (ask_languages(classifier, function, unit)) {
        unit->kind = file.start && unit->kind != SEAM_PACKAGE_STANDARD ? file.kind : unit->kind;
        unit->path = NULL; /* its name tells the package */
    } else if (function->module) {
        classify_native(classifier, function, file, unit);
    } else if (!function->file) {
        classify_placeless(classifier, function, unit);
    } else if (is_of_runtime(function) && function->layer != SEAM_LAYER_RUNTIME) {
        OWNED_STRING name = memory_format("(%s)", layer_name(function->layer));
        unit->kind = SEAM_PACKAGE_STANDARD;
        packages_name_unit(classifier->packages, unit, name, strlen(name));
    } else {
        unit->is_script = true;
        unit->is_launcher = file.start && file.is_command;
        /* A script that is built into its host has a relative path that leads nowhere. */
        const bool is_built_in = path[0] != '/' && strchr(path, '/') &&
                                 classifier->profile->source.count > 0 &&
                                 !classifier->has_source[function->file];
        unit->path = file.start ? file.start : is_built_in ? path + strspn(path, "./") : NULL;
        unit->kind = file.start ? file.kind : SEAM_PACKAGE_INSTALLED;
        if (file.start) {
            name_installed(classifier, unit, file);
        } else if (unit->path) {
            name_by_path(classifier, unit, unit->path);
        }
    }
    if (unit->kind == SEAM_PACKAGE_IF_SOURCE) {
        unit->kind =
            classifier->has_source[function->file] ? SEAM_PACKAGE_PROJECT : SEAM_PACKAGE_INSTALLED;
    }
}

static UnitKey key_of(const Classifier *classifier, FunctionId id) {
    const Function *function = &classifier->profile->functions.items[id];
    CodeUnit named = {0};
    /* One library can hold many packages of a language that is compiled. */
    if (function->module && strchr(profile_string(classifier->profile, function->name), '.')) {
        ask_languages(classifier, function, &named);
    }
    return (UnitKey){function->file, function->module, function->file || function->module ? 0 : id,
                     named.package, is_of_runtime(function)};
}

static void classify_functions(Packages *packages, const Profile *profile, Adapters adapters) {
    Classifier classifier = {packages,
                             profile,
                             adapters,
                             installations_of(profile, adapters),
                             memory_allocate(interner_count(&profile->strings) + 1, sizeof(bool)),
                             {0}};
    ARRAY_EACH(line, &profile->source)
        classifier.has_source[line->file] = true;
    ARRAY_EACH(process, &profile->processes)
        interner_add(&classifier.commands, &process->command, sizeof(StringId));
    packages->unit_ids[0] = interner_add(&packages->units, &(UnitKey){0}, sizeof(UnitKey));
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        const Function *function = &profile->functions.items[id];
        const UnitKey key = key_of(&classifier, id);
        const uint32_t count = interner_count(&packages->units);
        packages->unit_ids[id] = interner_add(&packages->units, &key, sizeof key);
        if (packages->unit_ids[id] > count) {
            classify_unit(&classifier, function, packages_edit_unit(packages, id));
        }
    }
    installations_free(&classifier.installations);
    interner_free(&classifier.commands);
    free(classifier.has_source);
}

static void mark_packages(Packages *packages) {
    INTERNER_EACH(id, &packages->names)
        *(bool *)interner_at(&packages->names, id) = false;
    INTERNER_EACH(id, &packages->units) {
        const CodeUnit *unit = interner_at(&packages->units, id);
        if (unit->is_mine) {
            *(bool *)interner_at(&packages->names, unit->package) = true;
        }
    }
}

void packages_init(Packages *packages, const Profile *profile, Adapters adapters) {
    *packages = (Packages){.names = INTERNER_OF(bool),
                           .units = INTERNER_OF(CodeUnit),
                           .unit_ids = memory_allocate(profile->functions.count, sizeof(uint32_t))};
    classify_functions(packages, profile, adapters);
    project_classify_scripts(packages, profile, adapters);
    INTERNER_EACH(id, &packages->units) {
        CodeUnit *unit = interner_at(&packages->units, id);
        unit->is_mine = unit->kind == SEAM_PACKAGE_PROJECT;
    }
    wrappers_exclude(packages, profile);
    stand_in_choose(packages, profile);
    mark_packages(packages);
}

void packages_set_mine(Packages *packages, const Profile *profile, const bool *is_mine) {
    for (FunctionId id = 1; id < profile->functions.count; id++) {
        packages_edit_unit(packages, id)->is_mine = is_mine[id];
    }
    packages->basis = MINE_GIVEN;
    packages->stand_in = 0;
    mark_packages(packages);
}

char *packages_describe_mine(const Packages *packages, const Profile *profile) {
    enum { MOST_NAMED = 3 };
    Interner parts = {0};
    PackageId title = 0;
    Bytes text = {0};
    bytes_append_text(&text, "");
    INTERNER_EACH(id, &packages->units) {
        const CodeUnit *unit = interner_at(&packages->units, id);
        if (unit->is_mine && unit->is_script && unit->path) {
            const size_t length = strcspn(unit->path, "/");
            interner_add(&parts, unit->path, length + (unit->path[length] == '/'));
        } else if (unit->is_mine && !unit->is_script && unit->kind == SEAM_PACKAGE_PROJECT) {
            interner_add_string(&parts, path_base(profile_string(profile, unit->file)));
        } else if (unit->is_mine && !unit->is_title) {
            interner_add_string(&parts, packages_name(packages, unit->package));
        }
        title = unit->is_mine && unit->is_title && !title ? unit->package : title;
    }
    if (title && interner_count(&parts) == 0) {
        interner_add_string(&parts, packages_name(packages, title));
    }
    const uint32_t count = interner_count(&parts);
    const uint32_t named = count > MOST_NAMED ? MOST_NAMED - 1 : count;
    for (uint32_t id = 1; id <= named; id++) {
        bytes_format(&text, "%s%s",
                     id == 1       ? ""
                     : id == count ? " and "
                                   : ", ",
                     (const char *)interner_key(&parts, id));
    }
    if (named < count) {
        bytes_format(&text, " and %u more", count - named);
    }
    interner_free(&parts);
    return text.items;
}

void packages_free(Packages *packages) {
    interner_free(&packages->names);
    interner_free(&packages->units);
    free(packages->unit_ids);
}
