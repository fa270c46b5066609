/* Profiles in files. A format that Seam reads is a reader and a row in load.c. */
#pragma once

#include "formats/import/import.h"

typedef struct ImportFormat {
    const char *name;
    Recognizer *recognize;
    Importer *import;
} ImportFormat;

/* A blank row ends it. */
extern const ImportFormat import_formats[];

/* Fills a new profile from contents that the format has recognized. */
bool profile_import(const ImportFormat *format, const Bytes *contents, Needs needs,
                    Profile *profile, Error *error);

typedef struct ProfileReader {
    bool (*recognize)(const Bytes *contents);
    /* The message continues a sentence that starts with the file's name. */
    bool (*read)(const Bytes *contents, Profile *profile, Error *error);
} ProfileReader;

/*
 * Fills a new profile from a file, which is recognized by its content and may be gzipped. "-" is
 * standard input. `another`, unless it is NULL, reads a format that needs more than the model.
 */
bool profile_load(const char *path, const ProfileReader *another, Needs needs, Profile *profile,
                  Error *error);

/* Writes Seam's own format. A file that is at `path` stays whole unless this succeeds. */
bool profile_save(const Profile *profile, const char *path, Error *error);
