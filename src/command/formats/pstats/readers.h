/* The files that Python's cProfile, profile and pstats modules write. */
#pragma once

#include "formats/import/import.h"

Recognizer pstats_recognize;
Importer pstats_import;
