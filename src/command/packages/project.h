/* Finds the project's folders. */
#pragma once

#include "packages/packages.h"

/*
 * Gives a package to each script that is not installed. It is the project's if it lies under the
 * recording's directory, or under the folder of a script that none of the others has called.
 */
void project_classify_scripts(Packages *packages, const Profile *profile, Adapters adapters);
