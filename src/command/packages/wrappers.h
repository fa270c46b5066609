/* Scripts of the user's that only start the user's real program. */
#pragma once

#include "packages/packages.h"

/*
 * Takes them out of the user's code. Otherwise their one line would get all that the program does
 * outside its own code, and so seem to be the dearest.
 */
void wrappers_exclude(Packages *packages, const Profile *profile);
