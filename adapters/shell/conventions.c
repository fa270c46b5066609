/* Where shells keep the functions and plug-ins that others have written. */
#include "conventions.h"

static const SeamPackageFolder folders[] = {
    {".oh-my-zsh", SEAM_PACKAGE_INSTALLED},
    {".oh-my-zsh/plugins", SEAM_PACKAGE_INSTALLED},
    {".oh-my-zsh/custom/plugins", SEAM_PACKAGE_INSTALLED},
    {".zprezto/modules", SEAM_PACKAGE_INSTALLED},
    {".bash_it", SEAM_PACKAGE_INSTALLED},
    /* Version managers start each runtime through scripts of their own. */
    {"shims", SEAM_PACKAGE_STANDARD},
    {".pyenv", SEAM_PACKAGE_STANDARD},
    {".rbenv", SEAM_PACKAGE_STANDARD},
    {".nvm", SEAM_PACKAGE_STANDARD},
    {".asdf", SEAM_PACKAGE_STANDARD},
    {".sdkman", SEAM_PACKAGE_STANDARD},
    {0},
};

const SeamConventions shell_conventions = {
    .size = sizeof(SeamConventions),
    .package_folders = folders,
};
