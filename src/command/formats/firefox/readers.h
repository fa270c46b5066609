/* The Firefox Profiler's JSON, which samply and other tools write too. */
#pragma once

#include "formats/import/import.h"

Recognizer firefox_recognize;
Importer firefox_import;
