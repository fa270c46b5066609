/* Folded stacks, a line for each: the plain form, and Austin's. */
#pragma once

#include "formats/import/import.h"

Recognizer folded_recognize;
Importer folded_import;

Recognizer austin_recognize;
Importer austin_import;
