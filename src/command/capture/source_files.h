/* The text of scripts and source files, each read once, when it is first needed. */
#pragma once

#include <seam/runtime.h>

#include "base/interner.h"
#include "base/root.h"
#include "wire/loads.h"

/* A function that a language's scanner has found in a text. */
typedef struct Definition {
    uint32_t line;
    uint32_t last_line;
    const char *name; /* these three are empty if it is anonymous */
    const char *prefix;
    const char *separator;
    const char *parameters;
} Definition;

typedef struct Source {
    const char *name; /* as the profile shows it */
    const char *key;
    Bytes text; /* `items` is NULL if it could not be read */
    int64_t modified;
    bool is_stale;     /* it is not the text that was running */
    bool is_ambiguous; /* it stands for any of several files of its name */
    bool is_scanned;
    struct Source *found;          /* what sources_search has made of it */
    ARRAY(Definition) definitions; /* by line and last line */
} Source;

/* The files that a function's relative path can mean. naming/source_choice.h picks one. */
typedef struct Origin {
    WireLoads wire;
    const char *directories[WIRE_MAX_LOADS];
    Source *sources[WIRE_MAX_LOADS];
    bool is_guess; /* no load was seen, so these are the process's present and first directory */
} Origin;

typedef struct Sources {
    char *directory;   /* ours */
    Root root;         /* in which paths are looked up */
    ARRAY(Root) roots; /* of all containers so far */
    ARRAY(int) mount_namespaces;
    Interner by_key;
    Interner real_paths; /* by a path and its inode, to a string */
    Interner by_name;    /* to the Source that was given that name first */
    Interner folders;    /* from ours, in the order in which to try them */
    /* By the function's WireId. Its file is looked for only once, since it may change later. */
    Interner origins;
    Interner absolute; /* to its Source */
    Interner strings;
} Sources;

void sources_init(Sources *sources);
void sources_free(Sources *sources);

/* The root of a running process. It lasts until sources_free. */
Root sources_add_root(Sources *sources, pid_t pid);

/* A file, by its path from `directory`. A Source lasts until the end of a period. */
Source *sources_file(Sources *sources, const char *directory, const char *path);

bool sources_has_file(const Sources *sources, const char *path);

/* Finds a function's file. If `path` is relative it gives NULL, and the function has an Origin. */
Source *sources_locate(Sources *sources, WireId function, const char *path, const char *directory,
                       const char *first_directory);

/* It may come before sources_locate or after it, and wins. */
void sources_add_loads(Sources *sources, const WireLoads *loads, const char *path,
                       const char *const *directories);

static inline const Origin *sources_origin(const Sources *sources, WireId function) {
    return interner_get(&sources->origins, &function, sizeof function);
}

/* Forgets the functions whose ids are not in this set. It may move or drop any Source. */
void sources_keep_functions(Sources *sources, const Interner *functions);

/* For the functions of a relative path that cannot be told to be from one file. It has no text. */
Source *sources_ambiguous(Sources *sources, const char *path);

bool sources_is_same_path(const char *left, const char *right);

void sources_add_folder(Sources *sources, const char *directory, const char *path);

/* The file at `path` in the first folder that has one, or else `source`. */
Source *sources_search(Sources *sources, Source *source, const char *path);

/* A script that is no file. Different texts of one name get numbers after it. */
Source *sources_text(Sources *sources, const char *name, const Bytes *text);

/* The Source that has this name in the profile, or NULL. */
Source *sources_named(const Sources *sources, const char *name);

/* NULL if none of `adapters`, which NULL ends, has that name. */
const SeamLanguage *language_named(const SeamAdapter *const *adapters, const char *name);

typedef enum Fit { FIT_NONE, FIT_LINES, FIT_NAME } Fit;

/* How well a text agrees with a running function. `language` may be NULL. */
Fit sources_fit(Sources *sources, Source *source, const SeamLanguage *language,
                const Definition *running);

/*
 * The one definition that matches a running function. NULL if several do; if none does, the source
 * has changed since it was loaded, and becomes stale.
 */
const Definition *sources_match(Sources *sources, Source *source, const SeamLanguage *language,
                                const Definition *running);
