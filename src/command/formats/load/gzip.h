/* Any file that Seam reads may be gzipped. */
#pragma once

#include "base/array.h"
#include "base/error.h"

bool gzip_recognize(const Bytes *contents);

/*
 * Unpacks all of a file's members, up to `limit` bytes. The caller frees `plain` either way. The
 * message continues a sentence that starts with the file's name.
 */
bool gzip_unpack(const Bytes *contents, size_t limit, Bytes *plain, Error *error);
