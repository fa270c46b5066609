/* The formats of other tools. Each is a file here, and a row in formats.c. */
#pragma once

#include "formats/import.h"

/* `contents` is not empty, and a zero byte follows it. */
typedef bool Recognizer(const Bytes *contents);

/*
 * The message continues a sentence that starts with the file's name. The caller validates the
 * profile.
 */
typedef bool Importer(const Bytes *contents, Import *import, Error *error);

Recognizer austin_recognize;
Importer austin_import;

Recognizer callgrind_recognize;
Importer callgrind_import;

Recognizer cpuprofile_recognize;
Importer cpuprofile_import;

Recognizer gperftools_recognize;
Importer gperftools_import;

Recognizer perf_script_recognize;
Importer perf_script_import;

Recognizer pprof_recognize;
Importer pprof_import;

Recognizer speedscope_recognize;
Importer speedscope_import;

Recognizer trace_events_recognize;
Importer trace_events_import;

Recognizer folded_recognize;
Importer folded_import;

Recognizer xtrace_recognize;
Importer xtrace_import;
