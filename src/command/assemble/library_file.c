#include "assemble/library_file.h"

#include "assemble/assemble.h"
#include "wire/library_file.h"

bool library_file_recognize(const Bytes *contents) {
    return contents->count >= strlen(SAVED_MAGIC) &&
           memcmp(contents->items, SAVED_MAGIC, strlen(SAVED_MAGIC)) == 0;
}

static size_t records_start(const SavedHeader *header) {
    return sizeof *header +
           ((size_t)header->command_size + WIRE_ALIGNMENT - 1) / WIRE_ALIGNMENT * WIRE_ALIGNMENT;
}

static bool read_header(const Bytes *contents, SavedHeader *header, Error *error) {
    if (contents->count < sizeof *header) {
        return FAIL(error, "is cut short");
    }
    memcpy(header, contents->items, sizeof *header);
    if (header->version > SAVED_VERSION) {
        return FAIL(error,
                    "is from a newer libseam (format %u; this Seam reads up to %d): upgrade Seam "
                    "to open it",
                    header->version, SAVED_VERSION);
    }
    if (header->size != contents->count) {
        return FAIL(error, "is cut short, or damaged");
    }
    SavedHeader blank = *header;
    blank.checksum = 0;
    const uint64_t sum =
        saved_checksum(saved_checksum(0, &blank, sizeof blank), contents->items + sizeof blank,
                       contents->count - sizeof blank);
    const bool is_sane =
        records_start(header) <= contents->count && (header->start | header->period) >= 0;
    return (sum == header->checksum && is_sane) ||
           FAIL(error, "is damaged (its checksum is wrong)");
}

static void describe_run(const SavedHeader *header, const char *command, Profile *profile) {
    Recording *recording = &profile->recording;
    /* `contents` ends in a zero byte, so the last argument does too. */
    for (const char *word = command; word < command + header->command_size;
         word += strlen(word) + 1) {
        ARRAY_PUSH(&recording->command, profile_add_string(profile, word));
    }
    recording->start_time = header->start_time;
    recording->duration = header->duration;
    recording->requested_rate = header->rate;
    recording->lost_samples = header->lost_samples;
    recording->lost_time = header->lost_time;
    recording->is_unfinished = true;
}

bool library_file_read(const Bytes *contents, const SeamAdapter *const *adapters, Profile *profile,
                       Error *error) {
    SavedHeader header;
    Capture capture;
    if (!read_header(contents, &header, error)) {
        return false;
    }
    unsetenv("DEBUGINFOD_URLS");
    capture_init(&capture);
    capture_add_records(&capture, (const unsigned char *)contents->items + records_start(&header),
                        contents->count - records_start(&header));
    const bool is_whole = capture.period.damaged_lanes == 0;
    if (capture.period.unknown_records > 0) {
        capture_warn(&capture, "A newer libseam saved this profile, and some of what it holds is "
                               "left out. Upgrade Seam to see it all.");
    }
    describe_run(&header, contents->items + sizeof header, profile);
    assemble_profile(&capture,
                     &(AssembleOptions){.adapters = adapters,
                                        .start = header.start,
                                        .period = header.period,
                                        .tick_length = header.tick_length,
                                        .with_source = true},
                     profile);
    capture_free(&capture);
    if (!is_whole) {
        return FAIL(error, "is damaged: a record is malformed");
    }
    return profile_validate(profile, error) || FAIL(error, "is damaged: %s", error->message);
}
