/* pprof's protocol buffers, and the older binary format of gperftools. */
#pragma once

#include "formats/import/import.h"

Recognizer pprof_recognize;
Importer pprof_import;

Recognizer gperftools_recognize;
Importer gperftools_import;
