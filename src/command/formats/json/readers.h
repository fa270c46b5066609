/* Profiles in JSON: V8's, speedscope's, stackprof's, and trace events. */
#pragma once

#include "formats/import/import.h"

Recognizer cpuprofile_recognize;
Importer cpuprofile_import;

Recognizer heapprofile_recognize;
Importer heapprofile_import;

Recognizer speedscope_recognize;
Importer speedscope_import;

Recognizer stackprof_recognize;
Importer stackprof_import;

Recognizer trace_events_recognize;
Importer trace_events_import;
