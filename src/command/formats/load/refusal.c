#include "formats/load/refusal.h"

#include <fnmatch.h>
#include <zstd.h>

#include "base/memory.h"
#include "formats/import/line_reader.h"
#include "formats/json/detect.h"
#include "formats/json/tape.h"
#include "formats/load/load.h"

enum { START_SIZE = 4096 };

/* The file's first bytes as a string, in which a zero byte reads as "0". */
static void read_start(const Bytes *contents, char *start) {
    ZSTD_DCtx *unpacker = memory_checked(ZSTD_createDCtx());
    ZSTD_outBuffer plain = {start, START_SIZE - 1, 0};
    ZSTD_decompressStream(unpacker, &plain, &(ZSTD_inBuffer){contents->items, contents->count, 0});
    ZSTD_freeDCtx(unpacker);
    if (plain.pos == 0) {
        const Span text = text_of(contents);
        plain.pos = span_size(text) < plain.size ? span_size(text) : plain.size;
        memcpy(start, text.start, plain.pos);
    }
    for (size_t i = 0; i < plain.pos; i++) {
        start[i] = start[i] ? start[i] : '0';
    }
    start[plain.pos] = 0;
}

bool refusal_names_profiler(const Bytes *contents, Error *error) {
    static const struct {
        const char *start; /* a glob */
        const char *advice;
    } profilers[] = {
        {"PERFILE2[\20h0]0*", "is perf's own data: use `perf script -i FILE | seam report -`"},
        {"MOJ[\1-\10]*", "is Austin's binary format: convert it with `mojo2austin FILE OUTPUT`"},
        {"FLR00[\1-\10]*",
         "is a Java Flight Recorder file, which Seam does not read: `jfr print FILE` shows it, and "
         "`seam record` profiles Java itself"},
        {"gmon\1*", "is gprof's gmon.out, which Seam does not read: `gprof PROGRAM FILE` shows it"},
        {"desc: *\ncmd: *\ntime_unit: *",
         "is from Valgrind's massif, which Seam does not read: `ms_print FILE` shows it, and "
         "massif's option --xtree-memory=full writes a callgrind file that Seam reads"},
        {"v [1-9]* [1-9]\nx *",
         "is heaptrack's raw data, which has no names: record without --raw"},
        {"v [1-9]* [1-9]\n[XI] *",
         "is heaptrack's data: convert it with "
         "`heaptrack_print -f FILE --flamegraph-cost-type peak -F stacks.folded`"},
        {"\4\10{*:\11mode*",
         "is stackprof's binary dump: use `stackprof --json FILE | seam report -`"},
    };
    char start[START_SIZE];
    read_start(contents, start);
    for (size_t i = 0; i < COUNT_OF(profilers); i++) {
        if (fnmatch(profilers[i].start, start, 0) == 0) {
            error_format(error, "%s", profilers[i].advice);
            return true;
        }
    }
    return false;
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

bool refusal_explain(const Bytes *contents, Error *error) {
    static const struct {
        const char *magic;
        const char *advice;
    } lookalikes[] = {
        {"\xff\xfe", "is UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"\xfe\xff", "is UTF-16 text: convert it with `iconv -f UTF-16 -t UTF-8`"},
        {"\177ELF", "is a program, not a profile: use `seam record -- PROGRAM`"},
        {"\x1f\x8b", "is gzipped twice: unpack it once"},
        {"\x28\xb5\x2f\xfd", "is packed with zstd: unpack it first"},
        {"\3757zXZ", "is packed with xz: unpack it first"},
        {"BZh", "is packed with bzip2: unpack it first"},
        {"PK\3\4", "is a zip archive: unpack it first"},
    };
    const Span text = span_of_bytes(contents);
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (span_starts_with(text, lookalikes[i].magic)) {
            return FAIL(error, "%s", lookalikes[i].advice);
        }
    }
    if (json_format(contents) == JSON_HEAP_SNAPSHOT) {
        return FAIL(error, "is V8's heap snapshot, which has objects but no stacks: "
                           "use `node --heap-prof`, or `seam record --alloc`");
    }
    if (json_is_likely(contents)) {
        JsonTape tape;
        const bool is_json = json_parse(contents, &tape, error);
        json_free(&tape);
        return is_json && FAIL(error, "is JSON, but not a profile that Seam reads: it has no "
                                      "\"traceEvents\", \"nodes\", \"head\", \"profiles\", "
                                      "\"stackTable\" or \"missed_samples\"");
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
