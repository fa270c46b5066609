/* Opens what seam_save has written (wire/library_file.h). Its program's files are read now, for
 * names. */
#pragma once

#include "model/profile.h"

bool library_file_recognize(const Bytes *contents);

/* Fills a new profile. The message continues a sentence that starts with the file's name. */
bool library_file_read(const Bytes *contents, const SeamAdapter *const *adapters, Profile *profile,
                       Error *error);
