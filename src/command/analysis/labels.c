#include "analysis/labels.h"

#include "base/file.h"
#include "base/memory.h"

static unsigned *uses_of(Interner *uses, const char *text) {
    return interner_put(uses, text, strlen(text));
}

/* The end of `path` with one more directory than `tail` has. */
static const char *longer_tail(const char *path, const char *tail) {
    if (tail > path) {
        tail--;
    }
    while (tail > path && tail[-1] != '/') {
        tail--;
    }
    return tail;
}

/* A script named by its text, such as [string "a/b"], has no directories. */
static const char *shortest_tail(const char *path) {
    return path[0] == '[' || !path_base(path)[0] ? path : path_base(path);
}

static void shorten_files(Labels *labels) {
    enum { MAX_DIRECTORIES = 8 };
    const Profile *profile = labels->profile;
    Interner uses = INTERNER_OF(unsigned);
    labels->tails = memory_allocate(interner_count(&profile->strings) + 1, sizeof *labels->tails);
    ARRAY_EACH(function, &profile->functions)
        labels->tails[function->file] = profile_string(profile, function->file);
    ARRAY_EACH(location, &profile->locations)
        labels->tails[location->file] = profile_string(profile, location->file);
    INTERNER_EACH(file, &profile->strings) {
        const char *path = labels->tails[file];
        const char *tail = path ? shortest_tail(path) : NULL;
        for (int i = 0; tail && i < MAX_DIRECTORIES; i++) {
            ++*uses_of(&uses, tail);
            tail = tail > path ? longer_tail(path, tail) : NULL;
        }
    }
    INTERNER_EACH(file, &profile->strings) {
        const char *path = labels->tails[file];
        const char *tail = path ? shortest_tail(path) : NULL;
        for (int i = 1; tail != path && *uses_of(&uses, tail) > 1; i++) {
            tail = i < MAX_DIRECTORIES ? longer_tail(path, tail) : path;
        }
        labels->tails[file] = tail;
    }
    interner_free(&uses);
}

static void add_packages_to_files(Labels *labels, const Packages *packages) {
    const size_t count = interner_count(&labels->profile->strings) + 1;
    labels->files = memcpy(memory_allocate(count, sizeof *labels->files), labels->tails,
                           count * sizeof *labels->files);
    INTERNER_EACH(id, &packages->units) {
        const CodeUnit *unit = interner_at(&packages->units, id);
        if (unit->path && strlen(unit->path) > strlen(labels->files[unit->file])) {
            labels->files[unit->file] = unit->path;
        }
    }
}

static const char *place_of(Labels *labels, const Function *function, const char *file) {
    const Profile *profile = labels->profile;
    if (!function->file && function->line) {
        return interner_format(&labels->strings, "?:%u", function->line);
    }
    if (!function->file) {
        return path_base(profile_string(profile, profile->modules.items[function->module].path));
    }
    if (!function->line) {
        return file;
    }
    OWNED_STRING place = memory_format("%s:%u", file, function->line);
    /* Few functions share a line, so a search for a copy would be wasted. */
    return interner_key(&labels->strings, interner_append(&labels->strings, place, strlen(place)));
}

static void add_places(Labels *labels, const Function *function, Label *label) {
    const char *file = labels->files[function->file];
    const char *tail = labels->tails[function->file];
    label->place = place_of(labels, function, file);
    label->short_place = span_ends_with(span_of(file), tail)
                             ? label->place + (strlen(file) - strlen(tail))
                             : place_of(labels, function, tail);
}

static const char *shorten_name(const char *name, const Packages *packages, FunctionId function) {
    const char *package = packages_name_of(packages, function);
    const size_t length = strlen(package);
    if (!packages_unit(packages, function)->is_known_by_name ||
        strncmp(name, package, length) != 0) {
        return name;
    }
    const char *slash = memrchr(name, '/', strcspn(name, "(["));
    if (slash) {
        return slash + 1;
    }
    return name[length] == '.' && strchr(name + length + 1, '.') ? name + length + 1 : name;
}

void labels_init(Labels *labels, const Profile *profile, const Packages *packages) {
    *labels = (Labels){.profile = profile,
                       .functions = memory_allocate(profile->functions.count, sizeof(Label))};
    shorten_files(labels);
    add_packages_to_files(labels, packages);
    for (FunctionId id = 0; id < profile->functions.count; id++) {
        const Function *function = &profile->functions.items[id];
        Label *label = &labels->functions[id];
        label->name = profile_string(profile, function->name);
        if (function->prefix || function->separator) {
            label->name = interner_format(
                &labels->strings, "%s%s%s", profile_string(profile, function->prefix),
                profile_string(profile, function->separator), label->name);
        }
        add_places(labels, function, label);
        label->short_name = shorten_name(label->name, packages, id);
        label->unique = label->name;
    }
}

/* Each says more than the one before. */
typedef enum Detail { DETAIL_PLACE, DETAIL_SIGNATURE, DETAIL_NUMBER, DETAIL_COUNT } Detail;

static void add_detail(Labels *labels, FunctionId id, Detail detail, unsigned number) {
    const StringId signature = labels->profile->functions.items[id].signature;
    Label *label = &labels->functions[id];
    if (detail == DETAIL_SIGNATURE && signature) {
        label->name = profile_string(labels->profile, signature);
    }
    if (detail == DETAIL_NUMBER) {
        const char *gap = label->place[0] ? " " : "";
        label->place = interner_format(&labels->strings, "%s%s#%u", label->place, gap, number);
        label->short_place =
            interner_format(&labels->strings, "%s%s#%u", label->short_place, gap, number);
    }
    if (label->place[0]) {
        label->unique =
            interner_format(&labels->strings, "%s (%s)", label->name, label->short_place);
    }
}

/* Equal texts have one number. Most are the profile's own, and need neither a search nor a copy. */
static uint32_t number_unique(Labels *labels, FunctionId id) {
    const Profile *profile = labels->profile;
    const char *text = labels->functions[id].unique;
    const StringId name = profile->functions.items[id].name;
    const StringId known = text == profile_string(profile, name)
                               ? name
                               : interner_find(&profile->strings, text, strlen(text));
    return known ? known
                 : interner_count(&profile->strings) + interner_add_string(&labels->strings, text);
}

/* Gives whether any labels were shared. */
static bool add_detail_to_shared(Labels *labels, const bool *is_used, Detail detail) {
    typedef struct Uses {
        unsigned count;
        unsigned detailed;
    } Uses;

    const size_t count = labels->profile->functions.count;
    ARRAY(Uses) uses = {0}; /* by the number of a text */
    bool is_any_shared = false;
    for (FunctionId id = 1; id < count; id++) {
        const uint32_t text = number_unique(labels, id);
        Uses *of_text = ARRAY_AT(&uses, text);
        is_any_shared |= is_used[id] && ++of_text->count > 1;
    }
    for (FunctionId id = 1; is_any_shared && id < count; id++) {
        Uses *of_text = &uses.items[number_unique(labels, id)];
        if (is_used[id] && of_text->count > 1) {
            add_detail(labels, id, detail, ++of_text->detailed);
        }
    }
    ARRAY_FREE(&uses);
    return is_any_shared;
}

void labels_tell_apart(Labels *labels, const bool *is_used) {
    Detail detail = DETAIL_PLACE;
    while (detail < DETAIL_COUNT && add_detail_to_shared(labels, is_used, detail)) {
        detail++;
    }
}

bool labels_is_called(const Labels *labels, FunctionId function, const char *pattern) {
    const Label *label = &labels->functions[function];
    OWNED_STRING placed = memory_format("%s (%s)", label->name, label->place);
    OWNED_STRING briefly = memory_format("%s (%s)", label->name, label->short_place);
    return strcmp(pattern, label->name) == 0 || strcmp(pattern, placed) == 0 ||
           strcmp(pattern, briefly) == 0 ||
           strcmp(pattern, profile_string(labels->profile,
                                          labels->profile->functions.items[function].name)) == 0;
}

void labels_free(Labels *labels) {
    free(labels->functions);
    free(labels->tails);
    free(labels->files);
    interner_free(&labels->strings);
}
