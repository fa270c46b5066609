/* A shell's trace of its commands, as `set -x` writes it. */
#pragma once

#include "formats/import/import.h"

Recognizer xtrace_recognize;
Importer xtrace_import;
