/* Valgrind's callgrind format, which Xdebug and others write too. */
#pragma once

#include "formats/import/import.h"

Recognizer callgrind_recognize;
Importer callgrind_import;
