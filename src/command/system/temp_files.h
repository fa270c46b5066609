/*
 * The files that a recording keeps in folders that all users share. Each is private, and is locked
 * for as long as its maker lives, so one that can be locked was left by a process that was killed.
 * A name is seam-TOKEN-RANDOM and an ending. All the files of one process have its token.
 */
#pragma once

#include <stdbool.h>

#include "base/array.h"

#define TEMP_FILES_ANY_TOKEN "*"

/* This process's. A child that is forked after the first call has the same. */
const char *temp_files_token(void);

/* The token in a file's name, which the caller frees. */
char *temp_files_token_of(const char *path);

/* Makes a locked file, and sets `path` for the caller to free. On failure, -1 and errno. */
int temp_files_create(const char *folder, const char *ending, char **path);

/* The paths that have this token and ending, oldest first. They may be anyone's. */
Strings temp_files_list(const char *folder, const char *token, const char *ending);

/*
 * Opens and locks a file, for the caller to remove and then close. Gives -1 if it is in use, is
 * gone, or is not a plain file that only this user can have written.
 */
int temp_files_claim(const char *path, bool waits_for_maker);
