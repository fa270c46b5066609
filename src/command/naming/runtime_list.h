/* Gives the profile the name, version and path of each runtime that ran. */
#pragma once

#include "naming/naming.h"

void runtime_list_add(Naming *naming, RawRuntimes *runtimes);
