/* seam_save, which writes the format of wire/library_file.h. */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/channel.h"
#include "scopes/snapshot.h"
#include "wire/library_file.h"

enum { LONGEST_COMMAND = 4096 };

/* `command` is zeroed. Returns its length. */
static uint32_t read_command(char command[LONGEST_COMMAND]) {
    FILE *stream = fopen("/proc/self/cmdline", "re");
    const size_t length = stream ? fread(command, 1, LONGEST_COMMAND - 1, stream) : 0;
    if (stream) {
        fclose(stream);
    }
    return length + (length > 0 && command[length - 1] != '\0');
}

static bool write_snapshot(const Snapshot *snapshot, FILE *stream) {
    char command[LONGEST_COMMAND] = {0};
    const WireHeader *own = channel_header();
    const RunInfo *run = &snapshot->run;
    SavedHeader header = {.version = SAVED_VERSION,
                          .command_size = read_command(command),
                          .start_time = run->start_time,
                          .start = run->start,
                          .duration = run->duration,
                          .tick_length = run->tick_length,
                          .rate = run->rate};
    if (run->rate) {
        header.period = own->period;
        header.lost_samples = (int64_t)own->lost_samples;
        header.lost_time = own->lost_time;
    }
    const size_t padded = wire_record_size(header.command_size) - sizeof(WireRecord);
    memcpy(header.magic, SAVED_MAGIC, sizeof header.magic);
    header.size = sizeof header + padded + snapshot->size;
    header.checksum =
        saved_checksum(saved_checksum(saved_checksum(0, &header, sizeof header), command, padded),
                       snapshot->bytes, snapshot->size);
    fwrite(&header, sizeof header, 1, stream);
    fwrite(command, 1, padded, stream);
    fwrite(snapshot->bytes, 1, snapshot->size, stream);
    const bool has_failed = ferror(stream);
    return fclose(stream) == 0 && !has_failed;
}

/* An old file stays whole until the new one is. A link, device or pipe is written through. */
static bool write_file(const Snapshot *snapshot, const char *path) {
    struct stat status;
    char *temporary = NULL;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        FILE *stream = fopen(path, "we");
        return stream && write_snapshot(snapshot, stream);
    }
    if (asprintf(&temporary, "%s.%d.part", path, gettid()) < 0) {
        return false;
    }
    FILE *stream = fopen(temporary, "wxe");
    const bool is_written =
        stream && write_snapshot(snapshot, stream) && rename(temporary, path) == 0;
    const int cause = errno;
    if (stream && !is_written) {
        unlink(temporary);
    }
    free(temporary);
    errno = cause;
    return is_written;
}

bool seam_save(const char *path) {
    Snapshot snapshot;
    const bool is_saved = snapshot_take(&snapshot, true) && write_file(&snapshot, path);
    free(snapshot.bytes);
    return is_saved;
}
