/* Names for an imported profile that has only addresses. */
#pragma once

#include "model/profile.h"

/*
 * Looks them up in each module that is at its path here, and is surely the file that was profiled:
 * it has the profile's build id or inode, and in the second case is older than the file at `path`.
 */
void bare_addresses_name(Profile *profile, const char *path);
