/* The names in a callgrind file, which it may number and then repeat by their numbers. */
#pragma once

#include "formats/import/id_map.h"
#include "formats/import/import.h"

/* Each kind has its own numbers. */
typedef enum NameKind { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION, NAME_KIND_COUNT } NameKind;

/* Set `import`, and zero the rest. */
typedef struct CallgrindNames {
    Import *import;
    IdMap numbered[NAME_KIND_COUNT]; /* to a StringId */
    Bytes expanded;
    size_t expanded_size; /* of all names so far */
} CallgrindNames;

/* "name", "(1) name", which numbers it, or "(1)". An unknown file or object is zero. */
bool callgrind_read_name(CallgrindNames *names, Span text, NameKind kind, StringId *name,
                         Error *error);

void callgrind_free_names(CallgrindNames *names);
