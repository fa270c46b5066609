#include "formats/load/load.h"

#include "base/file.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "base/progress.h"
#include "formats/callgrind/readers.h"
#include "formats/folded/readers.h"
#include "formats/import/line_reader.h"
#include "formats/json/detect.h"
#include "formats/json/readers.h"
#include "formats/json/tape.h"
#include "formats/load/gzip.h"
#include "formats/perf/readers.h"
#include "formats/pprof/readers.h"
#include "formats/store/seam_file.h"
#include "formats/xtrace/readers.h"

/* The first to recognize a file reads it, so those that are easiest to mistake come last. */
const ImportFormat import_formats[] = {
    {"gperftools", gperftools_recognize, gperftools_import},
    {"V8 CPU profile", cpuprofile_recognize, cpuprofile_import},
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

/* The number of the line at which JSON starts below a title, or zero. */
static size_t find_titled_json(const Bytes *contents) {
    LineReader lines = line_reader_peek(contents);
    while (lines.number < MAX_TITLE_LINES && line_reader_next(&lines)) {
        const Bytes rest = {.items = (char *)lines.rest.start, .count = span_size(lines.rest)};
        if (json_format(&rest) != JSON_UNKNOWN) {
            return lines.number + 1;
        }
    }
    return 0;
}

/* Says what to do about a file that people often take for one that Seam reads. */
static bool refuse(const Bytes *contents, Error *error) {
    static const struct {
        const char *magic;
        const char *advice;
    } lookalikes[] = {
        {"PERFILE2", "is perf's own data: use `perf script -i FILE | seam report -`"},
        {"MOJ", "is Austin's binary format: convert it with `mojo2austin`"},
        {"\xff\xfe", "is UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"\xfe\xff", "is UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"\177ELF", "is a program, not a profile: use `seam record -- PROGRAM`"},
        {"\x1f\x8b", "is gzipped twice: unpack it once"},
        {"\x28\xb5\x2f\xfd", "is packed with zstd: unpack it first"},
        {"\3757zXZ", "is packed with xz: unpack it first"},
        {"BZh", "is packed with bzip2: unpack it first"},
        {"PK\3\4", "is a zip archive: unpack it first"},
    };
    const Span text = {contents->items, contents->items + contents->count};
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (span_starts_with(text, lookalikes[i].magic)) {
            return FAIL(error, "%s", lookalikes[i].advice);
        }
    }
    if (json_format(contents) == JSON_FIREFOX) {
        return FAIL(error,
                    "is for the Firefox Profiler, a format that Seam writes but does not read");
    }
    if (json_is_likely(contents)) {
        JsonTape tape;
        const bool is_json = json_parse(contents, &tape, error);
        json_free(&tape);
        return is_json && FAIL(error, "is JSON, but not a profile that Seam reads: it has no "
                                      "\"traceEvents\", \"nodes\", \"head\" or \"profiles\"");
    }
    const size_t json_line = find_titled_json(contents);
    if (json_line) {
        return FAIL(error, "has other text above its JSON: remove what comes before line %zu",
                    json_line);
    }
    if (text_has_only_returns(contents)) {
        return FAIL(error, "has lines that end in CR alone: convert it with `tr '\\r' '\\n'`");
    }
    error_format(error,
                 "is not a profile that Seam reads: from line 1 on, it is not Seam's format");
    for (const ImportFormat *format = import_formats; format->name; format++) {
        error_format(error, "%s%s %s", error->message, format[1].name ? "," : " or", format->name);
    }
    return false;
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
    for (const ImportFormat *format = import_formats; format->name; format++) {
        if (format->recognize(contents)) {
            return profile_import(format, contents, needs, profile, error);
        }
    }
    return refuse(contents, error);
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

bool profile_load_needed(const char *path, const ProfileReader *another, Needs needs,
                         Profile *profile, Error *error) {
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
