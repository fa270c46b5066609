/* What the commands that run a program share: their options, and how they end. */
#pragma once

#include "cli/command.h"
#include "session/collect.h"

typedef struct RecordingSettings {
    CollectOptions collect;
    const char *output;
    bool is_quiet;
    bool is_in_periods;
} RecordingSettings;

extern RecordingSettings recording_settings;
extern const Option recording_options[];

/*
 * Takes the command to run or the process to attach to, and checks that its profile can be saved.
 */
bool recording_prepare(const char *name, char **operands, Error *error);

/* Saves the profile, and prints its summary. */
bool recording_save(const Profile *profile, const char *path, Error *error);

/* Frees the profile. If it was saved, this gives the program's status, or dies of its signal. */
int recording_exit(Profile *profile, bool is_saved);
