/* The text of `perf script`. */
#pragma once

#include "formats/import/import.h"

Recognizer perf_script_recognize;
Importer perf_script_import;
