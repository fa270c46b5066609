#include "analysis/patterns.h"

#include <regex.h>

#include "base/file.h"
#include "base/memory.h"
#include "packages/installed.h"

/* Functions or threads, as a pattern sees them. */
typedef struct Candidates {
    const char *noun;
    size_t count;
    bool (*is_called)(const Selection *selection, uint32_t id, const char *pattern);
    const char *(*name)(const Selection *selection, uint32_t id);
    const char *(*other_name)(const Selection *selection, uint32_t id); /* may be NULL */
} Candidates;

static bool function_is_called(const Selection *selection, uint32_t id, const char *pattern) {
    return labels_is_called(&selection->labels, id, pattern);
}

static const char *function_name(const Selection *selection, uint32_t id) {
    return selection_label(selection, id)->name;
}

static const char *package_name(const Selection *selection, uint32_t id) {
    return packages_name_of(&selection->packages, id);
}

static bool package_is_called(const Selection *selection, uint32_t id, const char *pattern) {
    return strcmp(pattern, package_name(selection, id)) == 0;
}

static const char *file_name(const Selection *selection, uint32_t id) {
    const Profile *profile = selection->profile;
    const Function *function = &profile->functions.items[id];
    return profile_string(profile, function->file ? function->file
                                                  : profile->modules.items[function->module].path);
}

/* A file is called by its path, by the end of that, and by a folder that it lies in. */
static bool file_is_called(const Selection *selection, uint32_t id, const char *pattern) {
    const Profile *profile = selection->profile;
    const char *directory = profile_string(profile, profile->recording.directory);
    OWNED_STRING path = path_join(directory, file_name(selection, id));
    OWNED_STRING given = path_join(directory, strcmp(pattern, ".") == 0 ? "" : pattern);
    OWNED_STRING end = memory_format("/%s", pattern);
    const size_t length = strlen(given);
    if (length > 1 && given[length - 1] == '/') {
        given[length - 1] = '\0';
    }
    return file_name(selection, id)[0] &&
           (strcmp(path, given) == 0 || (given[0] && path_within(given, path)) ||
            (strlen(path) >= strlen(end) && strcmp(path + strlen(path) - strlen(end), end) == 0));
}

static bool mine_is_called(const Selection *selection, uint32_t id, const char *pattern) {
    return package_is_called(selection, id, pattern) || file_is_called(selection, id, pattern);
}

static const char *thread_name(const Selection *selection, uint32_t id) {
    return profile_string(selection->profile, selection->profile->threads.items[id].name);
}

static const char *thread_other_name(const Selection *selection, uint32_t id) {
    const Profile *profile = selection->profile;
    return profile_string(profile, thread_kernel_name(&profile->threads.items[id]));
}

static bool thread_is_called(const Selection *selection, uint32_t id, const char *pattern) {
    OWNED_STRING tid = memory_format("%u", selection->profile->threads.items[id].tid);
    return strcmp(pattern, tid) == 0 || strcmp(pattern, thread_name(selection, id)) == 0 ||
           strcmp(pattern, thread_other_name(selection, id)) == 0;
}

static bool match(const Selection *selection, const Candidates *candidates, const char *pattern,
                  bool must_match, bool **matches, Error *error) {
    size_t found = 0;
    regex_t expression;
    if (!pattern) {
        return true;
    }
    *matches = memory_allocate(candidates->count, sizeof **matches);
    for (uint32_t id = 1; id < candidates->count; id++) {
        (*matches)[id] = candidates->is_called(selection, id, pattern);
        found += (*matches)[id];
    }
    if (found > 0) {
        return true;
    }
    const int failure = regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB);
    if (failure) {
        regerror(failure, &expression, error->message, sizeof error->message);
        return FAIL(error, "\"%s\" is neither a %s's name nor a regular expression (%s)", pattern,
                    candidates->noun, error->message);
    }
    for (uint32_t id = 1; id < candidates->count; id++) {
        (*matches)[id] = regexec(&expression, candidates->name(selection, id), 0, NULL, 0) == 0;
        (*matches)[id] |=
            candidates->other_name &&
            regexec(&expression, candidates->other_name(selection, id), 0, NULL, 0) == 0;
        found += (*matches)[id];
    }
    regfree(&expression);
    return found > 0 || !must_match ||
           FAIL(error, "no %s in the profile matches \"%s\"", candidates->noun, pattern);
}

bool patterns_match_functions(const Selection *selection, const char *pattern, bool must_match,
                              bool **matches, Error *error) {
    const Candidates functions = {"function", selection->profile->functions.count,
                                  function_is_called, function_name, NULL};
    return match(selection, &functions, pattern, must_match, matches, error);
}

bool patterns_match_files(const Selection *selection, const char *pattern, bool **matches,
                          Error *error) {
    const Candidates files = {"file", selection->profile->functions.count, file_is_called,
                              file_name, NULL};
    return match(selection, &files, pattern, true, matches, error);
}

bool patterns_match_packages(const Selection *selection, const char *pattern, bool **matches,
                             Error *error) {
    const Candidates packages = {"package", selection->profile->functions.count, package_is_called,
                                 package_name, NULL};
    return match(selection, &packages, pattern, true, matches, error);
}

bool patterns_match_mine(const Selection *selection, const char *pattern, bool **matches,
                         Error *error) {
    const Candidates files = {"file", selection->profile->functions.count, mine_is_called,
                              file_name, NULL};
    return match(selection, &files, pattern, true, matches, error);
}

#define MAIN_THREAD "main"

/*
 * In each process, the thread that a runtime calls so, or else the first. It returns false, and
 * leaves the word to be an ordinary pattern, if there is none or if that is a name of the kernel's.
 */
static bool match_main_threads(const Selection *selection, bool **matches) {
    const Profile *profile = selection->profile;
    bool *is_main = memory_allocate(profile->threads.count, sizeof *is_main);
    Interner settled_pids = {0};
    bool is_kernel_name = false;
    bool has_any = false;
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        is_kernel_name |= strcmp(thread_other_name(selection, id), MAIN_THREAD) == 0;
        is_main[id] = strcmp(thread_name(selection, id), MAIN_THREAD) == 0;
        if (is_main[id]) {
            interner_add(&settled_pids, &profile->threads.items[id].pid, sizeof(uint32_t));
        }
    }
    for (ThreadId id = 1; id < profile->threads.count; id++) {
        const ProfileThread *thread = &profile->threads.items[id];
        is_main[id] |= thread->pid && thread_is_first_of_process(thread) &&
                       !interner_find(&settled_pids, &thread->pid, sizeof thread->pid);
        has_any |= is_main[id];
    }
    interner_free(&settled_pids);
    if (is_kernel_name || !has_any) {
        free(is_main);
        return false;
    }
    *matches = is_main;
    return true;
}

bool patterns_match_threads(const Selection *selection, const char *pattern, bool **matches,
                            Error *error) {
    const Candidates threads = {"thread", selection->profile->threads.count, thread_is_called,
                                thread_name, thread_other_name};
    if (pattern && strcmp(pattern, MAIN_THREAD) == 0 && match_main_threads(selection, matches)) {
        return true;
    }
    return match(selection, &threads, pattern, true, matches, error);
}
