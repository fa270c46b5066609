/* What the `seam` command knows of shells. */
#pragma once

#include <seam/adapter.h>

#define SHELL_ADAPTER_NAME "shell"

/* The releases whose sources the layouts have been checked against. */
#define BASH_RELEASES "5.1 to 5.3"
#define ZSH_RELEASES "5.8 and 5.9"

#define SHELLS_WITHOUT_FRAMES "dash", "ash", "ksh", "ksh93", "mksh", "posh", "yash"

extern const SeamLanguage shell_language;
