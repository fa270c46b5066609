#include "language.h"

const SeamLanguage shell_language = {
    .size = sizeof(SeamLanguage),
    .name = SHELL_ADAPTER_NAME,
    .title = "bash " BASH_RELEASES " and zsh " ZSH_RELEASES,
    .commands = (const char *const[]){"bash", "zsh", NULL},
    .trial =
        (const char *const[]){"-c", "f() { :; }; for ((i = 0; i < 30000; i++)); do f; done", NULL},
    .advice = "Under other shells, Seam gives time per command.",
    .shells = (const char *const[]){"bash", "zsh", "sh", SHELLS_WITHOUT_FRAMES, NULL},
};
