/*
 * Puts machine code into the profile, so that it can be shown when its program is gone. A profile
 * must stay small, so it gets the ranges that have most samples, up to a budget.
 */
#pragma once

#include "naming/naming.h"

/* Call it once the profile has its samples. */
void machine_code_add(Naming *naming);
