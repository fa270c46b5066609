#include "capture/source_files.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "capture/ids.h"
#include "capture/zip_members.h"

enum { LARGEST_SOURCE = 16 << 20 };

typedef struct NameUse {
    Source *source;
    unsigned count;
} NameUse;

static void init_texts(Sources *sources) {
    sources->by_key = INTERNER_OF(Source);
    sources->real_paths = INTERNER_OF(const char *);
    sources->by_name = INTERNER_OF(NameUse);
    sources->strings = (Interner){0};
}

static void free_texts(Sources *sources) {
    INTERNER_EACH(id, &sources->by_key) {
        Source *source = interner_value(&sources->by_key, id);
        ARRAY_FREE(&source->text);
        ARRAY_FREE(&source->definitions);
    }
    interner_free(&sources->by_key);
    interner_free(&sources->real_paths);
    interner_free(&sources->by_name);
    interner_free(&sources->strings);
}

void sources_init(Sources *sources) {
    char *directory = getcwd(NULL, 0);
    *sources = (Sources){.directory = directory ? directory : memory_format("%s", ""),
                         .origins = INTERNER_OF(Origin),
                         .absolute = INTERNER_OF(Source *)};
    init_texts(sources);
}

void sources_free(Sources *sources) {
    free_texts(sources);
    interner_free(&sources->folders);
    interner_free(&sources->origins);
    interner_free(&sources->absolute);
    free(sources->directory);
    ARRAY_EACH(root, &sources->roots)
        root_close(*root);
    ARRAY_FREE(&sources->roots);
    ARRAY_EACH(fd, &sources->mount_namespaces)
        close(*fd);
    ARRAY_FREE(&sources->mount_namespaces);
}

Root sources_add_root(Sources *sources, pid_t pid) {
    const Root root = root_of_process(pid);
    for (size_t i = 0; root && i < sources->roots.count; i++) {
        if (root_is_same(root, sources->roots.items[i])) {
            root_close(root);
            return sources->roots.items[i];
        }
    }
    if (root) {
        ARRAY_PUSH(&sources->roots, root);
        ARRAY_PUSH(&sources->mount_namespaces, root_keep_mounts(pid));
    }
    return root;
}

static const char *keep(Sources *sources, const char *text) {
    return interner_format(&sources->strings, "%s", text ? text : "");
}

/* `key` is the source's in `by_key`. A name may be taken by a source from an earlier period. */
static void give_name(Sources *sources, Source *source, const char *key, const char *name) {
    NameUse *base = interner_put(&sources->by_name, name, strlen(name));
    while (!source->name) {
        OWNED_STRING unique = ++base->count == 1 ? memory_format("%s", name)
                                                 : memory_format("%s #%u", name, base->count);
        NameUse *use = interner_put(&sources->by_name, unique, strlen(unique));
        if (!use->source) {
            use->source = source;
            source->name = keep(sources, unique);
        }
    }
    source->key = interner_key(&sources->by_key, interner_add_string(&sources->by_key, key));
}

/* Only the first line counts, since an installer is a script with an archive after it. */
static bool is_binary(const Bytes *text) {
    const size_t length = strcspn(text->items, "\n");
    return length < text->count && text->items[length] == '\0';
}

/* Each function of a file asks, and realpath makes a system call for each folder. */
static const char *find_real_path(Sources *sources, const char *path, const struct stat *status) {
    OWNED_STRING key =
        memory_format("%d %llu %s", sources->root, (unsigned long long)status->st_ino, path);
    const char **known = interner_put(&sources->real_paths, key, strlen(key));
    if (!*known) {
        OWNED_STRING found = sources->root ? memory_format("%s", path) : realpath(path, NULL);
        *known = found ? keep(sources, found) : NULL;
    }
    return *known;
}

Source *sources_file(Sources *sources, const char *directory, const char *path) {
    OWNED_STRING full_path = path_join(directory, path);
    struct stat status;
    errno = 0;
    const bool exists = root_find_file(sources->root, full_path, &status);
    const bool is_in_archive = !exists && errno == ENOTDIR;
    /* A script that is written anew and loaded again is another text. */
    const char *real_path = exists ? find_real_path(sources, full_path, &status) : NULL;
    OWNED_STRING key = real_path
                           ? memory_format("file %d %lld %s", sources->root,
                                           (long long)clock_nanoseconds(status.st_mtim), real_path)
                           : memory_format("missing %s", path);
    Source *source = interner_put(&sources->by_key, key, strlen(key));
    if (source->name) {
        return source;
    }

    OWNED_STRING short_path = path_join("", path);
    /* The folders before a ".." would mislead as to whose the file is. */
    give_name(sources, source, key,
              real_path && strstr(full_path, "/../")                  ? real_path
              : !exists || strcmp(directory, sources->directory) == 0 ? short_path
                                                                      : full_path);
    Error ignored; /* the profile is whole without its source */
    if (real_path &&
        root_read_file(sources->root, real_path, LARGEST_SOURCE, &source->text, &ignored)) {
        source->modified = clock_nanoseconds(status.st_mtim);
    }
    if (is_in_archive) {
        zip_member_read(sources->root, full_path, LARGEST_SOURCE, &source->text);
    }
    if (source->text.items && is_binary(&source->text)) {
        ARRAY_FREE(&source->text);
    }
    return source;
}

static bool has_file(const Sources *sources, const char *directory, const char *path) {
    OWNED_STRING full_path = path_join(directory, path);
    return root_find_file(sources->root, full_path, &(struct stat){0});
}

bool sources_has_file(const Sources *sources, const char *path) {
    return has_file(sources, sources->directory, path);
}

static void add_candidate(Sources *sources, Origin *origin, const char *directory, Source *source) {
    origin->directories[origin->wire.count] = keep(sources, directory);
    origin->sources[origin->wire.count++] = source;
}

Source *sources_locate(Sources *sources, WireId function, const char *path, const char *directory,
                       const char *first_directory) {
    if (path[0] == '/') {
        Source **known = ids_put(&sources->absolute, function);
        *known = *known ? *known : sources_file(sources, directory, path);
        return *known;
    }
    if (sources_origin(sources, function)) {
        return NULL;
    }
    Origin *origin = interner_put(&sources->origins, &function, sizeof function);
    const bool was_there = first_directory[0] && has_file(sources, first_directory, path);
    origin->is_guess = true;
    if (!was_there || has_file(sources, directory, path)) {
        add_candidate(sources, origin, directory, sources_file(sources, directory, path));
    }
    if (was_there) {
        add_candidate(sources, origin, first_directory,
                      sources_file(sources, first_directory, path));
    }
    return NULL;
}

void sources_add_loads(Sources *sources, const WireLoads *loads, const char *path,
                       const char *const *directories) {
    Origin *origin = interner_put(&sources->origins, &loads->function, sizeof loads->function);
    if (origin->wire.function) {
        return;
    }
    *origin = (Origin){.wire = *loads};
    origin->wire.count = 0;
    for (size_t i = 0; i < loads->count; i++) {
        /* By this path, files that have been deleted from different folders stay apart. */
        OWNED_STRING from_ours =
            path_join(strcmp(directories[i], sources->directory) == 0 ? "" : directories[i], path);
        add_candidate(sources, origin, directories[i],
                      sources_file(sources, sources->directory, from_ours));
    }
}

static void keep_rows(Interner *table, const Interner *ids) {
    Interner old = *table;
    *table = (Interner){.value_size = old.value_size};
    INTERNER_EACH(index, &old) {
        if (ids_have(ids, ids_at(&old, index))) {
            memcpy(ids_put(table, ids_at(&old, index)), interner_at(&old, index), old.value_size);
        }
    }
    interner_free(&old);
}

/* Moves a source from the old tables to the new, unless it is there already. */
static Source *move_source(Sources *sources, Source *old) {
    Source *source = interner_put(&sources->by_key, old->key, strlen(old->key));
    if (!source->name) {
        *source = (Source){.text = old->text, .modified = old->modified, .is_stale = old->is_stale};
        old->text = (Bytes){0};
        give_name(sources, source, old->key, old->name);
    }
    return source;
}

static void drop_unused_texts(Sources *sources) {
    Sources old = *sources;
    init_texts(sources);
    INTERNER_EACH(index, &sources->absolute) {
        Source **source = interner_at(&sources->absolute, index);
        *source = move_source(sources, *source);
    }
    INTERNER_EACH(index, &sources->origins) {
        Origin *origin = interner_at(&sources->origins, index);
        for (size_t i = 0; i < origin->wire.count; i++) {
            origin->directories[i] = keep(sources, origin->directories[i]);
            origin->sources[i] = move_source(sources, origin->sources[i]);
        }
    }
    free_texts(&old);
}

void sources_keep_functions(Sources *sources, const Interner *functions) {
    enum { FEWEST_TEXTS = 1024 };
    keep_rows(&sources->origins, functions);
    keep_rows(&sources->absolute, functions);
    if (interner_count(&sources->by_key) > FEWEST_TEXTS) {
        drop_unused_texts(sources);
    }
}

Source *sources_ambiguous(Sources *sources, const char *path) {
    OWNED_STRING short_path = path_join("", path);
    OWNED_STRING name = memory_format("%s (folder unknown)", short_path);
    Source *source = sources_text(sources, name, &(Bytes){0});
    source->is_ambiguous = true;
    return source;
}

bool sources_is_same_path(const char *left, const char *right) {
    OWNED_STRING short_left = path_join("", left);
    OWNED_STRING short_right = path_join("", right);
    return strcmp(short_left, short_right) == 0;
}

void sources_add_folder(Sources *sources, const char *directory, const char *path) {
    OWNED_STRING folder =
        path_join(strcmp(directory, sources->directory) == 0 ? "" : directory, path);
    interner_add_string(&sources->folders, folder);
}

Source *sources_search(Sources *sources, Source *source, const char *path) {
    if (source->found) {
        return source->found;
    }
    INTERNER_EACH(id, &sources->folders) {
        OWNED_STRING candidate = path_join(interner_key(&sources->folders, id), path);
        if (!source->found && has_file(sources, sources->directory, candidate)) {
            source->found = sources_file(sources, sources->directory, candidate);
        }
    }
    source->found = source->found ? source->found : source;
    return source->found;
}

Source *sources_text(Sources *sources, const char *name, const Bytes *text) {
    OWNED_STRING key = memory_format(
        "text %llx %s", (unsigned long long)XXH3_64bits(text->items, text->count), name);
    Source *source = interner_put(&sources->by_key, key, strlen(key));
    if (!source->name) {
        give_name(sources, source, key, name);
        if (text->items) {
            bytes_append(&source->text, text->items, text->count);
        }
    }
    return source;
}

Source *sources_named(const Sources *sources, const char *name) {
    const NameUse *use = interner_get(&sources->by_name, name, strlen(name));
    return use ? use->source : NULL;
}

typedef struct Scan {
    Sources *sources;
    Source *source;
} Scan;

static void add_definition(void *context, const SeamFunctionInfo *info) {
    const Scan *scan = context;
    ARRAY_PUSH(&scan->source->definitions,
               (Definition){.line = info->line,
                            .last_line = info->last_line,
                            .name = keep(scan->sources, info->name),
                            .prefix = keep(scan->sources, info->prefix),
                            .separator = keep(scan->sources, info->separator),
                            .parameters = keep(scan->sources, info->parameters)});
}

static int compare_lines(const void *left, const void *right, void *context) {
    (void)context;
    const Definition *a = left;
    const Definition *b = right;
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->last_line, b->last_line);
}

/* The number of definitions that start and end no later than `running`. */
static size_t count_up_to(Sources *sources, Source *source, const SeamLanguage *language,
                          const Definition *running) {
    if (!source->is_scanned) {
        language->scan(source->text.items, source->text.count, add_definition,
                       &(Scan){sources, source});
        ARRAY_SORT(&source->definitions, compare_lines, NULL);
        source->is_scanned = true;
    }
    return ARRAY_COUNT_UP_TO(&source->definitions, running, compare_lines);
}

const SeamLanguage *language_named(const SeamAdapter *const *adapters, const char *name) {
    for (; *adapters; adapters++) {
        if ((*adapters)->language && strcmp((*adapters)->language->name, name) == 0) {
            return (*adapters)->language;
        }
    }
    return NULL;
}

/* Where a line starts, or else where the text ends. */
static const char *find_line(const Bytes *text, uint64_t line) {
    const char *at = text->items;
    const char *end = at + text->count;
    for (; line > 1 && at < end; line--) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        at = newline ? newline + 1 : end;
    }
    return at;
}

/* A name that is no word of the language, such as <lambda>, only needs its lines to exist. */
static bool has_name_in_lines(const Bytes *text, const Definition *running) {
    const uint64_t last = MAX(running->last_line, running->line);
    const char *start = find_line(text, running->line);
    const size_t length = (size_t)(find_line(text, last + 1) - start);
    const bool is_word = isalpha((uint8_t)running->name[0]) || running->name[0] == '_';
    return find_line(text, last) < text->items + text->count &&
           (!is_word || memmem(start, length, running->name, strlen(running->name)));
}

Fit sources_fit(Sources *sources, Source *source, const SeamLanguage *language,
                const Definition *running) {
    if (!source->text.items) {
        return FIT_NAME; /* nothing speaks against it */
    }
    if (!language || !language->scan) {
        return has_name_in_lines(&source->text, running) ? FIT_NAME : FIT_NONE;
    }
    Fit best = FIT_NONE;
    for (size_t i = count_up_to(sources, source, language, running);
         i > 0 && compare_lines(&source->definitions.items[i - 1], running, NULL) == 0; i--) {
        const Definition *candidate = &source->definitions.items[i - 1];
        const bool is_named = running->name[0] && strcmp(candidate->name, running->name) == 0;
        if (!running->parameters[0] || strcmp(candidate->parameters, running->parameters) == 0) {
            best = is_named || best == FIT_NAME ? FIT_NAME : FIT_LINES;
        }
    }
    return best;
}

const Definition *sources_match(Sources *sources, Source *source, const SeamLanguage *language,
                                const Definition *running) {
    const Definition *match = NULL;
    size_t on_these_lines = 0;
    size_t matches = 0;
    for (size_t i = count_up_to(sources, source, language, running);
         i > 0 && compare_lines(&source->definitions.items[i - 1], running, NULL) == 0; i--) {
        const Definition *candidate = &source->definitions.items[i - 1];
        const bool agrees = strcmp(candidate->parameters, running->parameters) == 0;
        match = agrees || !match ? candidate : match;
        matches += agrees;
        on_these_lines++;
    }
    source->is_stale = source->is_stale || on_these_lines == 0;
    return on_these_lines == 1 || matches == 1 ? match : NULL;
}
