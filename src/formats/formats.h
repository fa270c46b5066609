/* Profiles in files. A format that Seam reads is a file here and a row in formats.c. */
#pragma once

#include "model/profile.h"

/* Fills a new profile from a file, which is recognized by its content. "-" is standard input. */
bool profile_load(const char *path, Profile *profile, Error *error);

/* Writes Seam's own format. A file that is at `path` stays whole unless this succeeds. */
bool profile_save(const Profile *profile, const char *path, Error *error);
