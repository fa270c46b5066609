/* The text of `perf script`. */
#pragma once

#include "formats/import.h"

Recognizer perf_script_recognize;
Importer perf_script_import;
