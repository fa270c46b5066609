/* Shortens a run's command line to the words that tell it from other runs of its command. */
#pragma once

#include "model/profile.h"

typedef struct CommandLines {
    const Profile *profile;
    Interner run_counts; /* from a command and a word to how many of its runs have the word */
} CommandLines;

CommandLines command_lines_index(const Profile *profile);
void command_lines_free(CommandLines *lines);

/*
 * The whole line if it fits in `width` columns. Otherwise an ellipsis stands for the words that are
 * left out, and a single long word can still make it too wide. The caller frees it.
 */
char *command_lines_shorten(const CommandLines *lines, const Process *process, size_t width);
