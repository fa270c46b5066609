/* Messages for a word that the command table does not have, with what may have been meant. */
#pragma once

#include "cli/command.h"

/* Each returns the exit status. */
int suggest_for_command(const char *word, Error *error);
int suggest_for_option(const Command *command, const char *word, Error *error);
