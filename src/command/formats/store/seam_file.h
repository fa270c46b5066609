/* profile.seam, as profile.proto specifies it. */
#pragma once

#include <stdio.h>

#include "model/profile.h"

/* Of a file, and of its contents once unpacked. */
#define SEAM_FILE_SIZE_LIMIT ((size_t)1 << 30)

bool seam_file_recognize(const Bytes *contents);

/* Fills a new profile. The message continues a sentence that starts with the file's name. */
bool seam_file_read(const Bytes *contents, Profile *profile, Error *error);

void seam_file_write(const Profile *profile, FILE *stream);
