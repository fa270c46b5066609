/* Lists as threads those that a VM runs on the kernel's by turns. See SEAM_VIRTUAL_THREAD. */
#pragma once

#include "model/profile.h"

/* Moves their entries to a row for each name and each thread that has carried it. */
void virtual_threads_add(Profile *profile);
