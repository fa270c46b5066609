/* The command table as --help shows it. */
#pragma once

#include "cli/command.h"

#define SEAM_SUMMARY "Profile a program through its scripts, its runtime, its C and the kernel"

/* Each form of the command, from "seam" on, with `separator` between them. The caller frees it. */
char *help_usage(const Command *command, const char *separator);

void help_print_commands(void);
void help_print_command(const Command *command);
