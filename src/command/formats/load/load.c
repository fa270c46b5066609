#include "formats/load/load.h"

#include "base/file.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "base/progress.h"
#include "formats/callgrind/readers.h"
#include "formats/firefox/readers.h"
#include "formats/folded/readers.h"
#include "formats/json/readers.h"
#include "formats/load/gzip.h"
#include "formats/load/refusal.h"
#include "formats/perf/readers.h"
#include "formats/pprof/readers.h"
#include "formats/pstats/readers.h"
#include "formats/store/seam_file.h"
#include "formats/xtrace/readers.h"

/* The first to recognize a file reads it, so those that are easiest to mistake come last. */
const ImportFormat import_formats[] = {
    {"gperftools", gperftools_recognize, gperftools_import},
    {"V8 CPU profile", cpuprofile_recognize, cpuprofile_import},
    {"cProfile", pstats_recognize, pstats_import},
    {"V8 heap profile", heapprofile_recognize, heapprofile_import},
    {"Firefox Profiler", firefox_recognize, firefox_import},
    {"stackprof", stackprof_recognize, stackprof_import},
    {"speedscope", speedscope_recognize, speedscope_import},
    {"trace events", trace_events_recognize, trace_events_import},
    {"pprof", pprof_recognize, pprof_import},
    {"Austin", austin_recognize, austin_import},
    {"callgrind", callgrind_recognize, callgrind_import},
    {"perf script", perf_script_recognize, perf_script_import},
    {"shell xtrace", xtrace_recognize, xtrace_import},
    {"folded stacks", folded_recognize, folded_import},
    {0},
};

bool profile_import(const ImportFormat *format, const Bytes *contents, Needs needs,
                    Profile *profile, Error *error) {
    Import import = import_begin(profile);
    import.needs = needs;
    profile->recording.origin = profile_add_string(profile, format->name);
    profile->recording.is_unfinished = true;
    const bool is_read = format->import(contents, &import, error);
    import_free(&import);
    if (!is_read) {
        return FAIL(error, "(%s) %s", format->name, error->message);
    }
    return profile_validate(profile, error) ||
           FAIL(error, "(%s) is malformed: %s", format->name, error->message);
}

static bool read_plain(const Bytes *contents, const ProfileReader *another, Needs needs,
                       Profile *profile, Error *error) {
    if (contents->count == 0) {
        return FAIL(error, "is empty");
    }
    progress_step("reading", contents->count);
    if (seam_file_recognize(contents)) {
        return seam_file_read(contents, profile, error);
    }
    if (another && another->recognize(contents)) {
        return another->read(contents, profile, error);
    }
    if (refusal_names_profiler(contents, error)) {
        return false;
    }
    for (const ImportFormat *format = import_formats; format->name; format++) {
        if (format->recognize(contents)) {
            return profile_import(format, contents, needs, profile, error);
        }
    }
    return refusal_explain(contents, error);
}

static bool read_any(const Bytes *contents, const ProfileReader *another, Needs needs,
                     Profile *profile, Error *error) {
    if (!gzip_recognize(contents)) {
        return read_plain(contents, another, needs, profile, error);
    }
    Bytes plain = {0};
    const bool is_read = gzip_unpack(contents, SEAM_FILE_SIZE_LIMIT, &plain, error) &&
                         read_plain(&plain, another, needs, profile, error);
    ARRAY_FREE(&plain);
    return is_read;
}

bool profile_load(const char *path, const ProfileReader *another, Needs needs, Profile *profile,
                  Error *error) {
    Bytes contents = {0};
    progress_step("loading", 0);
    const bool is_piped = strcmp(path, "-") == 0;
    const bool is_mapped = !is_piped && mapping_open(path, SEAM_FILE_SIZE_LIMIT, &contents);
    if (!is_mapped && !file_read(path, SEAM_FILE_SIZE_LIMIT, &contents, error)) {
        return false;
    }
    const bool is_read = read_any(&contents, another, needs, profile, error);
    if (is_mapped) {
        mapping_close();
    } else {
        ARRAY_FREE(&contents);
    }
    return is_read || FAIL(error, "%s %s", is_piped ? "standard input" : path, error->message);
}

bool profile_save(const Profile *profile, const char *path, Error *error) {
    Output output;
    if (!output_open(&output, path, error)) {
        return false;
    }
    seam_file_write(profile, output.stream);
    return output_close(&output, error);
}
