/* For a program that the user did not write, such as a compiler. */
#pragma once

#include "packages/packages.h"

/* If the user's code has next to no cost, makes the program's own package the user's too. */
void stand_in_choose(Packages *packages, const Profile *profile);
